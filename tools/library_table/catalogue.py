"""The libraries that the table covers, and where Debian keeps them."""

from dataclasses import dataclass

C_AND_CXX = ("c", "c++")
INCLUDE = "usr/include usr/include/x86_64-linux-gnu"
INTERNAL = r"(?!.*\b(details?|impl|internal|aux_|preprocessed|private)/)"


@dataclass(frozen=True)
class Library:
    """One family of the table. Lists are strings of words; expressions are verbose, and match a whole name."""

    name: str
    packages: str  # Debian 12's, or `package/release`
    public: str  # an expression for the names by which projects include its headers
    timed: str  # the headers to time; the others are estimated from their text
    reserved: str  # an expression for macros that other versions and platforms may define
    folders: str = INCLUDE  # globs. A later folder only supplies what the earlier ones lack, as a newer version does.
    needs: str = ""  # the libraries on its search path, besides libc. They come earlier in LIBRARIES.
    languages: tuple[str, ...] = ("c++",)
    flags: str = ""
    cross_compiler: str = ""  # among its packages, for a library of another platform


STANDARD_CXX = """
    algorithm any array atomic barrier bit bitset cassert cctype cerrno cfloat charconv chrono cinttypes climits
    cmath codecvt compare complex concepts condition_variable csignal cstddef cstdint cstdio cstdlib cstring ctime
    cwchar deque exception filesystem forward_list fstream functional future initializer_list iomanip ios iosfwd
    iostream istream iterator latch limits list locale map memory memory_resource mutex new numbers numeric optional
    ostream queue random ranges ratio regex semaphore set shared_mutex span sstream stack stdexcept stop_token
    streambuf string string_view system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set
    utility valarray variant vector execution
"""

POPULAR_BOOST = """
    algorithm/string any asio asio/io_context asio/ip/tcp asio/ssl beast/core bimap bind/bind circular_buffer config
    container/flat_map container/small_vector crc date_time/posix_time/posix_time dynamic_bitset filesystem format
    function functional/hash fusion/include/vector geometry graph/adjacency_list hana
    interprocess/managed_shared_memory intrusive/list iostreams/filtering_stream iterator/iterator_facade
    lexical_cast log/trivial math/special_functions math/constants/constants mp11 mpl/vector multi_array
    multi_index_container multiprecision/cpp_int numeric/conversion/cast numeric/ublas/matrix optional phoenix
    preprocessor program_options property_tree/ptree python random range/adaptors range/algorithm regex
    serialization/vector shared_ptr signals2 spirit/include/qi spirit/home/x3 system/error_code test/unit_test
    thread tokenizer type_traits unordered_map uuid/uuid_generators variant
"""

# What POSIX reserves, and the prefixes that macOS, the BSDs and Windows' C library use.
SYSTEM_MACROS = r"""
    E[A-Z0-9]+ | SIG[A-Z0-9_]+ | (PRI|SCN)[a-zX]\w* | U?INT\w*_(C|WIDTH) | [A-Z0-9_]+_(MAX|MIN) | [ST]IOC\w+ | SYS_\w+
    | (st|sa|si|sin|sin6|s6|d|h|ifa|ifr|ifc|tv|f|pw|ut)_[a-z]\w* | Elf_\w+
    | (Open|Net)?BSD(\d_\d)? | TRUE | FALSE | DELAY | CACHE_LINE_SIZE | unreachable
    | ( AF|AI|AIO|API_AVAILABLE|API_DEPRECATED|API_UNAVAILABLE|ARM_THREAD|AT|ATOMIC|ATTR|AVAILABLE|BUS|CIRCLEQ|CLD
      | CLOCK|CMSG|CPUFAMILY|CPU_SUBTYPE|CPU_TYPE|CTL|DBL|DT|EAI|EV|EVFILT|EXC|F|FD|FE|FLT|FNM|FP|FPE|FTS|GLOB|HW
      | ICMP|ICMP6|ICONV|IF|IFCAP|IFF|IFNET|IFT|ILL|IN|IN6|IN6ADDR|INADDR|IOC|IOPOL|IP|IPC|IPCTL|IPPORT|IPPROTO
      | IPTOS|IPV6|IPV6CTL|ITIMER|KERN|KEV|LC|LDBL|LIST|LOCAL_PEER|M|MACH|MAC_OS|MADV|MAP|MCAST|MCL|MINCORE|MNT|MS
      | MSG|NET_RT|NI|NOTE|O|PF|POLL|POSIX|PRIO|PROT|PT|PTHREAD|QOS|RB|REG|RENAME|RLIM|RLIMIT|RNF|RTF|RTLD|RTM
      | RUSAGE|S|SA|SCHED|SCM|SEEK|SEGV|SEM|SF|SHM|SHUT|SI|SIMPLEQ|SIN6|SLIST|SNDCTL|SO|SOCK|SOL|SS|ST|STAILQ
      | TAILQ|TARGET|TCP|TCPOLEN|TCPOPT|TIME_UTC|TRAP|UDP|UF|UTIME|VFS|VM|XATTR|arm_thread|ckd|stdc|x86 ) _\w+
"""

LIBC = Library(
    "libc",
    "libstdc++-12-dev libgcc-12-dev libc6-dev linux-libc-dev libstdc++-14-dev/trixie",
    public=r"""
        (?! \w*intrin\.h | mm3dnow | syslimits | stdint-gcc | cross-stdarg | stdfix | varargs | regexp | gcov | acc_prof
          | backtrace | auto_ptr | backward | binders | hash\w+\.h | nss\.h ) [\w-]+(\.h)?
        | (imm|x86|x86gpr|mm|[xeptsnwa]mm)intrin\.h | bits/stdc\+\+\.h
        | (sys|net|netinet|netpacket|arpa|gnu|sanitizer)/(?!elf|vm86|stubs-|lib-names-)[\w-]+\.h
        | (ext|tr1|experimental)/\w+ | ext/(stdio_\w+|atomicity)\.h
    """,
    timed=STANDARD_CXX
    + """
        complex.h math.h tgmath.h pthread.h signal.h stdio.h stdlib.h string.h time.h wchar.h unistd.h netdb.h
        sys/socket.h elf.h immintrin.h x86intrin.h emmintrin.h xmmintrin.h nmmintrin.h
    """,
    reserved=SYSTEM_MACROS,
    folders="""
        usr/include/c++/12 usr/include/x86_64-linux-gnu/c++/12 usr/include/c++/12/backward
        usr/lib/gcc/x86_64-linux-gnu/12/include usr/include/x86_64-linux-gnu usr/include usr/include/c++/14
    """,
    languages=C_AND_CXX,
)

# Other C libraries and processors, for the names of their macros alone.
OTHER_LIBCS = """
    musl-dev mingw-w64-common libnewlib-dev libc6-dev-arm64-cross linux-libc-dev-arm64-cross libc6-dev-i386-cross
    libc6-dev-armhf-cross libc6-dev-ppc64el-cross libc6-dev-riscv64-cross libc6-dev-s390x-cross libc++-19-dev
"""
# Rust's bindings list the constants of systems whose headers Debian lacks: macOS, the BSDs, Solaris and more.
CONSTANTS_OF_OTHER_SYSTEMS = "librust-libc-dev"


def c_library(name, packages, public, timed, reserved, **more):
    return Library(name, packages, public, timed, reserved, languages=C_AND_CXX, **more)


LIBRARIES = (
    LIBC,
    c_library(
        "linux",
        "linux-libc-dev",
        public=r"(linux|asm)/[\w/-]+\.h",
        timed="linux/videodev2.h linux/bpf.h",
        reserved=r"(IORING|IOSQE|FUTEX|NETLINK|IFLA|RTM|PERF|BPF|V4L2|VIDIOC|KEY|FS_IOC|FALLOC|PR|CAP|HWCAP2?|ETHTOOL)_\w+",
    ),
    c_library(
        "windows",
        "mingw-w64-common mingw-w64-x86-64-dev gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix",
        public=r"""
            ( windows|Windows|windowsx|winsock|winsock2|WinSock2|Winsock2|ws2tcpip|WS2tcpip|ws2def|ws2ipdef
            | mswsock|mstcpip|afunix|iphlpapi|winbase|windef|winnt|winerror|winuser|wingdi|winreg|winnls|wincon
            | winsvc|winioctl|winternl|winver|winapifamily|sdkddkver|basetsd|BaseTsd|ntstatus|ntsecapi|wincrypt
            | bcrypt|ncrypt|schannel|sspi|winhttp|wininet|winldap|shellapi|shlobj|ShlObj|shlwapi|Shlwapi|shobjidl
            | knownfolders|commctrl|commdlg|objbase|ole2|oleauto|unknwn|combaseapi|comdef|initguid|rpc|psapi|Psapi
            | tlhelp32|dbghelp|DbgHelp|imagehlp|userenv|aclapi|sddl|lm|lmcons|mmsystem|mmdeviceapi|audioclient
            | setupapi|dwmapi|uxtheme|versionhelpers|VersionHelpers|strsafe|processthreadsapi|synchapi|fileapi
            | handleapi|errhandlingapi|sysinfoapi|memoryapi|libloaderapi|profileapi|d3d9|d3d11|d3d12|dxgi|d2d1
            | dwrite|dsound|dinput|xinput|io|direct|process|conio|tchar|share|crtdbg|excpt|intrin|dos|mbstring ) \.h
            | sys/(locking|utime)\.h
        """,
        timed="windows.h winsock2.h ws2tcpip.h shlobj.h intrin.h io.h d3d11.h",
        reserved=r"""
            ( ERROR|STATUS|FILE|WM|WS|NTDDI|WINAPI|PROCESSOR|IMAGE|SEC|SECBUFFER|SP_PROT|SCH|CERT|CRYPT|CALG
            | BCRYPT|SIO|IOCTL|FSCTL|DXGI|D3D\d*|LOAD_LIBRARY|LOCALE|LANG|SUBLANG|WINHTTP|INTERNET|RPC|DNS|IID
            | CLSID ) _\w+ | WSA\w+
        """,
        folders="usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++ "
        "usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++/x86_64-w64-mingw32 "
        "usr/lib/gcc/x86_64-w64-mingw32/12-posix/include usr/share/mingw-w64/include usr/x86_64-w64-mingw32/include",
        cross_compiler="usr/bin/x86_64-w64-mingw32-gcc-posix",
    ),
    c_library(
        "arm",
        "libgcc-12-dev-arm64-cross gcc-12-aarch64-linux-gnu cpp-12-aarch64-linux-gnu g++-12-aarch64-linux-gnu",
        public=r"arm_(neon|acle|fp16|bf16|sve)\.h",
        timed="arm_neon.h arm_acle.h arm_sve.h",
        reserved=r"(v|sv)[a-z0-9]+_\w+",
        folders="usr/lib/gcc-cross/aarch64-linux-gnu/12/include",
        flags="-ffreestanding",
        cross_compiler="usr/bin/aarch64-linux-gnu-gcc-12",
    ),
    c_library("zlib", "zlib1g-dev", r"zlib\.h|zconf\.h", "zlib.h", r"(Z|ZLIB)_\w+"),
    c_library("zstd", "libzstd-dev", r"(zstd|zstd_errors|zdict)\.h", "zstd.h", r"(ZSTD|ZDICT)\w+"),
    c_library("lz4", "liblz4-dev", r"lz4(hc|frame)?\.h", "lz4.h", r"LZ4\w+"),
    c_library("bzip2", "libbz2-dev", r"bzlib\.h", "bzlib.h", r"BZ_\w+"),
    c_library("lzma", "liblzma-dev", r"lzma\.h", "lzma.h", r"LZMA_\w+"),
    c_library("sqlite", "libsqlite3-dev", r"sqlite3(ext)?\.h", "sqlite3.h", r"SQLITE_\w+"),
    c_library("png", "libpng-dev", r"png\.h", "png.h", r"PNG_\w+", folders="usr/include/libpng16", needs="zlib"),
    c_library("curl", "libcurl4-openssl-dev", r"curl/(curl|curlver|multi|mprintf)\.h", "curl/curl.h", r"(LIB)?CURL\w+"),
    c_library(
        "libevent",
        "libevent-dev",
        public=r"event2/[\w-]+\.h|evhttp\.h|evutil\.h",
        timed="event2/event.h event2/http.h",
        reserved=r"(EV|EVENT|LIBEVENT|EVUTIL|EVHTTP|EVBUFFER|EVDNS|EVTHREAD|BEV)_\w+",
    ),
    c_library("libuv", "libuv1-dev", r"uv\.h", "uv.h", r"UV_\w+"),
    c_library(
        "openssl",
        "libssl-dev",
        public=r"openssl/(?!asn1_mac)\w+\.h",
        timed="openssl/ssl.h openssl/x509v3.h openssl/evp.h openssl/crypto.h openssl/err.h openssl/sha.h openssl/bn.h",
        reserved=r"""
            ( OPENSSL|LIBRESSL|BORINGSSL|AWSLC|SSL[23]?|SSLEAY|D?TLS1?|TLSEXT|X509(V3)?|EVP|BIO|BN|NID|SN|LN|OBJ
            | OSSL|ERR|RSA|DSA|DH|EC|PEM|ASN1|CRYPTO|ENGINE|OCSP|PKCS\d+|CMS|sk ) _\w+
        """,
    ),
    c_library(
        "icu",
        "libicu-dev",
        public=r"unicode/\w+\.h",
        timed="unicode/utypes.h unicode/unistr.h unicode/ucol.h",
        reserved=r"(U|U8|U16|UCONFIG|UCHAR|UCNV|UCOL|ICU)_\w+",
    ),
    c_library(
        "libxml2",
        "libxml2-dev",
        public=r"libxml/\w+\.h",
        timed="libxml/parser.h",
        reserved=r"(LIBXML|XML)_\w+",
        folders="usr/include/libxml2",
        needs="icu",
    ),
    c_library("x11", "libx11-dev x11proto-dev", r"X11/(X|Xlib|Xutil|Xatom|XKBlib|keysym)\.h", "X11/Xlib.h", r"XK_\w+"),
    c_library(
        "opengl",
        "libgl-dev libglx-dev libgles-dev libegl-dev",
        public=r"GL/(gl|glext|glx)\.h|GLES[23]/gl[23]\.h|EGL/egl\.h",
        timed="GL/gl.h",
        reserved=r"(GL|GLX|EGL|WGL)_\w+",
        needs="x11",
    ),
    c_library(
        "sdl",
        "libsdl2-dev",
        public=r"(SDL2/)?SDL(?!_test|_config_|_opengles2_)\w*\.h",
        timed="SDL.h",
        reserved=r"SDLK?_\w+",
        folders=f"{INCLUDE} usr/include/SDL2",
        needs="opengl x11",
    ),
    c_library(
        "python",
        "libpython3.11-dev",
        public=r"(Python|structmember|frameobject|pyconfig|pythread)\.h",
        timed="Python.h",
        reserved=r"(Py|PY)[A-Z_]\w+|METH_\w+",
        folders="usr/include/python3.11 usr/include",
    ),
    c_library(
        "glib",
        "libglib2.0-dev",
        public=r"(glib|glib-object|glib-unix|gmodule)\.h|glib/(gi18n|gi18n-lib|gstdio|gprintf)\.h|gio/(gio|gunix\w+)\.h",
        timed="glib.h glib-object.h gio/gio.h",
        reserved=r"(G|GLIB|GIO|g)_\w+",
        folders="usr/include/glib-2.0 usr/lib/*/glib-2.0/include usr/include/gio-unix-2.0",
    ),
    c_library(
        "gtk",
        "libgtk-3-dev libpango1.0-dev libcairo2-dev libgdk-pixbuf-2.0-dev libatk1.0-dev libharfbuzz-dev "
        "libfreetype-dev libfontconfig-dev libgtk-4-dev libgraphene-1.0-dev",
        public=r"""
            gtk/gtkx?\.h | gdk/gdk(x|keysyms)?\.h | pango/pango(cairo)?\.h | cairo(-pdf|-svg|-ps)?\.h | atk/atk\.h
            | hb\.h | gdk-pixbuf/gdk-pixbuf\.h | ft2build\.h | freetype/freetype\.h | fontconfig/fontconfig\.h
        """,
        timed="gtk/gtk.h gdk/gdk.h pango/pango.h cairo.h",
        reserved=r"(GTK|GDK|GSK|PANGO|CAIRO|ATK|HB|FT|FC|GRAPHENE|gtk|gdk)_\w+",
        folders="usr/include/gtk-3.0 usr/include/pango-1.0 usr/include/cairo usr/include/gdk-pixbuf-2.0 "
        "usr/include/atk-1.0 usr/include/harfbuzz usr/include/freetype2 usr/include",
        needs="glib x11",
    ),
    Library(
        "gtkmm",
        "libgtkmm-3.0-dev libglibmm-2.4-dev libsigc++-2.0-dev libcairomm-1.0-dev libpangomm-1.4-dev libatkmm-1.6-dev "
        "libgtkmm-4.0-dev libglibmm-2.68-dev",
        public=r"(gtkmm|gdkmm|glibmm|giomm|pangomm|cairomm|atkmm|sigc\+\+)(/[\w+-]+)?\.h",
        timed="""
            gtkmm.h glibmm.h giomm.h gtkmm/widget.h gtkmm/treeview.h glibmm/ustring.h glibmm/object.h sigc++/sigc++.h
        """,
        reserved=r"(GTKMM|GDKMM|GLIBMM|GIOMM|PANGOMM|CAIROMM|ATKMM|SIGC|SIGCXX)_\w+",
        folders="usr/include/*-3.0 usr/lib/*/*-3.0/include usr/include/*-2.[04] usr/lib/*/*-2.[04]/include "
        "usr/include/*-1.? usr/lib/*/*-1.?/include usr/include/*-4.0 usr/include/*-2.68",
        needs="gtk glib",
    ),
    Library(
        "qt",
        "qt6-base-dev qt6-declarative-dev qt6-svg-dev qt6-multimedia-dev qtbase5-dev",
        public=r"(Qt(?!\w*(Support|Private|Impl))\w+/)?(Q\w+|q(?!\w*_(p|impl)\.h|atomic_|opengl(es2|functions_))\w+\.h)",
        timed="""
            QtGlobal QString QObject QVariant QList QMap QDebug QDateTime QFile QCoreApplication QWidget QApplication
            QPainter QMainWindow QTreeView QNetworkReply QQuickItem QtCore QtWidgets QTest
        """,
        reserved=r"(Q|QT|QTEST|QML)_\w+",
        folders="usr/include/*/qt6 usr/include/*/qt6/Qt* usr/include/*/qt5 usr/include/*/qt5/Qt*",
        needs="opengl",
        flags="-fPIC",
    ),
    Library(
        "boost",
        "libboost1.74-dev libboost1.81-dev",
        public=INTERNAL
        + r"""
            (?!boost/(config|predef|preprocessor|vmd|metaparse/v1|spirit/home/classic|typeof|compatibility|hana/ext)/.*/)
            (?!.*/(src|source|limits|header|footer)\.hpp$(?<!boost/limits\.hpp))
            boost/([\w-]+/){0,3}[\w-]+\.(hpp|h)
        """,
        timed=" ".join(f"boost/{name}.hpp" for name in POPULAR_BOOST.split()),
        reserved=r"(BOOST|MPI|CL)_\w+",
        needs="openssl python zlib icu",
    ),
    Library(
        "eigen",
        "libeigen3-dev",
        public=r"(eigen3/)?(unsupported/)?Eigen/(CXX11/)?(?!\w+Support)[A-Z]\w+",
        timed="Eigen/Core Eigen/Dense Eigen/Geometry Eigen/Sparse unsupported/Eigen/CXX11/Tensor",
        reserved=r"(EIGEN|eigen)_\w+",
        folders="usr/include/eigen3 usr/include",
    ),
    Library("fmt", "libfmt-dev", r"fmt/\w+\.h", "fmt/core.h fmt/format.h fmt/chrono.h fmt/ranges.h", r"FMT_\w+"),
    Library(
        "spdlog",
        "libspdlog-dev",
        public=r"spdlog/(sinks/|fmt/|cfg/)?\w+\.h",
        timed="spdlog/spdlog.h spdlog/common.h",
        reserved=r"SPDLOG_\w+",
        needs="fmt",
        flags="-DSPDLOG_COMPILED_LIB -DSPDLOG_FMT_EXTERNAL",
    ),
    Library(
        "googletest",
        "libgtest-dev libgmock-dev",
        public=r"g(test|mock)/[\w-]+\.h",
        timed="gtest/gtest.h gmock/gmock.h",
        reserved=r"(GTEST|GMOCK|EXPECT|ASSERT|MOCK|INSTANTIATE|TYPED_TEST)_\w+",
    ),
    Library("benchmark", "libbenchmark-dev", r"benchmark/benchmark\.h", "benchmark/benchmark.h", r"BENCHMARK\w*"),
    Library("gflags", "libgflags-dev", r"gflags/gflags\w*\.h", "gflags/gflags.h", r"GFLAGS_\w+"),
    Library("glog", "libgoogle-glog-dev", r"glog/\w+\.h", "glog/logging.h", r"(GLOG|GOOGLE)_\w+", needs="gflags"),
    Library(
        "protobuf",
        "libprotobuf-dev",
        public=r"google/protobuf/((io|util|stubs)/)?[\w.]+\.(h|inc)",
        timed="google/protobuf/message.h google/protobuf/message_lite.h google/protobuf/descriptor.pb.h",
        reserved=r"(PROTOBUF|GOOGLE|ABSL)_\w+",
        needs="zlib",
    ),
    Library(
        "abseil",
        "libabsl-dev",
        public=INTERNAL + r"absl/\w+/\w+\.h",
        timed="""
            absl/container/flat_hash_map.h absl/container/btree_map.h absl/strings/str_cat.h absl/strings/str_format.h
            absl/strings/string_view.h absl/status/statusor.h absl/synchronization/mutex.h absl/time/time.h
            absl/flags/flag.h absl/random/random.h
        """,
        reserved=r"ABSL_\w+|[DQPV]?(CHECK|LOG)(_\w+)?",
        needs="googletest",
    ),
    Library(
        "json",
        "nlohmann-json3-dev",
        public=r"nlohmann/json(_fwd)?\.hpp",
        timed="nlohmann/json.hpp nlohmann/json_fwd.hpp",
        reserved=r"(NLOHMANN|JSON)_\w+",
    ),
    Library("yaml-cpp", "libyaml-cpp-dev", r"yaml-cpp/(node/)?\w+\.h", "yaml-cpp/yaml.h", r"YAML_CPP_\w+"),
    Library(
        "tbb",
        "libtbb-dev",
        public=r"(oneapi/)?tbb/\w+\.h",
        timed="tbb/tbb.h tbb/parallel_for.h tbb/concurrent_hash_map.h",
        reserved=r"TBB_\w+",
    ),
    Library(
        "pybind11",
        "pybind11-dev",
        public=r"pybind11/\w+\.h",
        timed="pybind11/pybind11.h pybind11/numpy.h",
        reserved=r"PYBIND11_\w+",
        needs="python eigen",
    ),
)
BY_NAME = {library.name: library for library in LIBRARIES}
