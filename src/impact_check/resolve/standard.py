"""Names that the system provides. A project file that bears one is seldom the header that is meant."""

_C = """
assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg
stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time uchar
wchar wctype
"""
_SYSTEM = """
aio alloca arpa/inet byteswap cpio cpuid cxxabi direct dirent dlfcn elf emmintrin endian err error execinfo
fcntl features fmtmsg fnmatch ftw getopt glob grp iconv ifaddrs immintrin intrin io langinfo libgen libintl
link malloc memory monetary mqueue net/if netdb netinet/in netinet/tcp nl_types omp paths poll process
pthread pwd regex sched search semaphore spawn stdc-predef strings sys/cdefs sys/epoll sys/file sys/ioctl
sys/ipc sys/mman sys/msg sys/param sys/queue sys/resource sys/select sys/sem sys/shm sys/socket sys/stat
sys/statvfs sys/syscall sys/time sys/times sys/types sys/uio sys/un sys/utsname sys/wait syscall syslog tar
termios ucontext ulimit unistd unwind utime utmpx windows winsock2 wordexp xmmintrin
"""
_CXX = """
algorithm any array atomic barrier bit bitset cassert ccomplex cctype cerrno cfenv cfloat charconv chrono
cinttypes ciso646 climits clocale cmath codecvt compare complex concepts condition_variable coroutine
csetjmp csignal cstdalign cstdarg cstdbool cstddef cstdint cstdio cstdlib cstring ctgmath ctime cuchar cwchar
cwctype debugging deque exception execution expected filesystem flat_map flat_set format forward_list fstream
functional future generator initializer_list inplace_vector iomanip ios iosfwd iostream istream iterator latch
limits linalg list locale map mdspan memory memory_resource mutex new numbers numeric optional ostream print
queue random ranges ratio regex scoped_allocator semaphore set shared_mutex source_location span spanstream
sstream stack stacktrace stdexcept stdfloat stop_token streambuf string string_view strstream syncstream
system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant
vector version
"""

STANDARD_HEADERS = frozenset([*(f"{name}.h" for name in (_C + _SYSTEM).split()), *_CXX.split()])

# Whatever lies in these folders is an operating system's or a toolkit's, though the library table may lack it.
_FOLDERS = """
android arpa bits bsd CoreFoundation CoreServices dispatch EGL Foundation GL GLES GLES2 GLES3 IOKit libkern linux mach
mach-o machine net netinet netinet6 netpacket objc OpenGL os Security sys uvm vm X11 xcb
"""
SYSTEM_FOLDERS = tuple(f"{folder}/" for folder in _FOLDERS.split())
