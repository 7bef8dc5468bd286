"""What each family of compilers means by its flags.

To teach the tool a flag, add it to a line here. Flags are written in three forms, and the longest that fits wins:

    -nostdinc   just this word
    -O*         any word that starts so; the rest of the word is the value
    -I{}        takes a value: in the next word, after `=`, or joined to a flag with one dash

A flag that fits none is not understood. That widens the count, so leaving one out is safe.
"""

from collections import defaultdict
from functools import cached_property
from typing import Literal

from msgspec import Struct

type Kind = Literal[
    # Folders, by where they stand on the search path
    "quote", "include", "system", "after", "embed", "framework",
    # Parts of folders
    "sysroot", "in sysroot", "prefix", "in prefix", "in prefix before", "tools",
    # What is read before the source
    "force", "force macros", "define", "undefine",
    # Precompiled headers: the compiled file, and the header at which MSVC makes or uses one
    "pch", "pch file", "make pch", "use pch",
    # C++20 modules: NAME=FILE, the file that is written, and gcc's file of such pairs
    "module", "module output", "module mapper",
    # The language and the target
    "language", "standard", "c", "c++", "triple", "apple arch", "machine", "host compiler", "no stdinc", "ms includes",
    # Files and values that hold more flags
    "response", "config", "for preprocessor", "for clang", "for clang driver", "for host",
    # The step itself. After "end", every word is an input.
    "compile", "input", "output", "end",
    "parsing",  # It changes how code is parsed, or sets only the compiler's own macros. It never writes a file.
    "data",  # It names a file that shapes the object code.
    "specs",  # It names a file that may add any flag.
    "module cache",  # The compiler cannot parse without writing files.
    "ignored",  # It has no bearing on what is read.
    "unknown",
]  # fmt: skip


class Flag(Struct, frozen=True):
    name: str
    form: str  # "", "*" or "{}"
    kind: Kind


class Syntax(Struct, frozen=True, dict=True, eq=False):
    """One family's way to write a command."""

    name: str
    table: dict[Kind, str]
    leads: str = "-"  # The characters that start a flag. They are interchangeable.
    lists: frozenset[Kind] = frozenset()  # the kinds whose values are separated by commas
    searches_ancestors: bool = False  # "name" is sought beside every file in the chain of includes
    searches_directory: bool = False  # and in the folder where the compiler runs

    @cached_property
    def flags(self) -> dict[str, list[Flag]]:
        """The flags by their first two characters, the longest first."""
        flags = []
        for kind, line in self.table.items():
            for written in line.split():
                name = written.removesuffix("*").removesuffix("{}")
                flags += [Flag(lead + name[1:], written[len(name) :], kind) for lead in self.leads]
        by_start = defaultdict(list)
        for flag in sorted(flags, key=lambda flag: -len(flag.name)):
            by_start[flag.name[:2]].append(flag)
        return dict(by_start)


GCC = Syntax(
    "gcc",
    {
        "quote": "-iquote{}",
        "include": "-I{} --include-directory{}",
        "system": "-isystem{} -cxx-isystem{} -stdlib++-isystem{} -internal-isystem{} -internal-externc-isystem{}",
        "after": "-idirafter{} --include-directory-after{} -isystem-after{}",
        "embed": "--embed-dir{} --embed-directory{}",
        "framework": "-F{} -iframework{}",
        "sysroot": "--sysroot{} -isysroot{}",
        "in sysroot": "-iwithsysroot{}",
        "prefix": "-iprefix{} --include-prefix{}",
        "in prefix": "-iwithprefix{} --include-with-prefix{} --include-with-prefix-after{}",
        "in prefix before": "-iwithprefixbefore{} --include-with-prefix-before{}",
        "tools": "-B{}",
        "force": "-include{} --include{}",
        "force macros": "-imacros{} --imacros{}",
        "define": "-D{} --define-macro{}",
        "undefine": "-U{} --undefine-macro{}",
        "pch": "-include-pch{}",
        "module": "-fmodule-file=*",
        "module output": "-fmodule-output=*",
        "module mapper": "-fmodule-mapper=*",
        "language": "-x{} --language{}",
        "standard": "-std=* --std{}",
        "c++": "-ObjC++ --driver-mode=g++",
        "triple": "-target{} --target{} -triple{}",
        "apple arch": "-arch{}",
        "machine": "-m16 -m32 -m64 -mx32",
        "no stdinc": "-nostdinc --no-standard-includes -nostdlibinc -nostdsysteminc",
        "ms includes": "-fms-compatibility",
        "config": "--config{}",
        "for preprocessor": "-Wp,* -Xpreprocessor{}",
        "for clang": "-Xclang{}",
        "compile": "-c -S --compile --precompile -emit-obj",
        "output": "-o{} --output{}",
        "end": "--",
        "parsing": """
            -O* -m* -w -Wno-* -Werror=* -Wdeprecated -ansi -pthread -pthreads -trigraphs -traditional-cpp -nostdinc++
            -nobuiltininc -ibuiltininc -no-canonical-prefixes -stdlib=* --stdlib{} --gcc-toolchain{} -gcc-toolchain{}
            --gcc-install-dir=* -resource-dir{} --driver-mode=* --no-default-config -ObjC -EB -EL
            --cuda-gpu-arch=* --offload-arch=* --cuda-path=* --rocm-path=* --hip-path=* --cuda-host-only
            --cuda-device-only -nocudainc -nocudalib -nogpuinc -nogpulib -qopenmp
            -fno-* -fpic -fPIC -fpie -fPIE -fropi -frwpi -fexceptions -fcxx-exceptions -fnon-call-exceptions -frtti
            -fsjlj-exceptions -fseh-exceptions -fdwarf-exceptions -fwasm-exceptions -fasynchronous-unwind-tables
            -funwind-tables -fdwarf2-cfi-asm -fopenmp -fopenmp=* -fopenmp-simd -fopenmp-version=* -fopenacc -fsycl
            -fgnu-tm -ffreestanding -fhosted -fbuiltin -fpermissive -fms-extensions -fms-compatibility-version=*
            -fmsc-version=* -fdeclspec -fborland-extensions -fplan9-extensions -fgnu-keywords -fgnu89-inline
            -fgnuc-version=* -fasm -fasm-blocks -fblocks -fobjc-* -fapple-kext -fapplication-extension
            -fsigned-char -funsigned-char -fchar8_t -fshort-wchar -fshort-enums -fpack-struct* -ffixed-point
            -fsigned-bitfields -funsigned-bitfields -fleading-underscore -fsingle-precision-constant
            -ffast-math -ffinite-math-only -funsafe-math-optimizations -fassociative-math -freciprocal-math
            -fmath-errno -frounding-math -fsignaling-nans -fsigned-zeros -ftrapping-math -fcx-* -ffp-*
            -fexcess-precision=* -fpermitted-flt-eval-methods=* -fstack-protector* -fcf-protection* -fsanitize=*
            -fhardened -fcoroutines* -fconcepts* -fcontracts -freflection -fimplicit-constexpr -faligned-*
            -fsized-deallocation -fnew-* -fthreadsafe-statics -fexperimental-library -fdelayed-template-parsing
            -frelaxed-template-template-args -fconstexpr-* -ftemplate-depth* -fbracket-depth=* -fabi-version=*
            -fclang-abi-compat=* -fdollars-in-identifiers -finput-charset=* -fexec-charset=* -fwide-exec-charset=*
            -fext-numeric-literals -flax-vector-conversions* -fenable-matrix -fmax-include-depth=* -finline -fwrapv
            -fprebuilt-module-path=* -fgpu-rdc -fpascal-strings -fdefine-target-os-macros -mthread-model{} -meabi{}
            --offload-host-only --offload-device-only --cuda-compile-host-device -cl-* -imultiarch{} -imultilib{}
        """,
        "data": """
            -fsanitize-ignorelist=* -fsanitize-blacklist=* -fprofile-use=* -fprofile-instr-use=* -fprofile-list=*
            -fprofile-sample-use=* -fauto-profile=* -fplugin=* -fpass-plugin=* -fmodule-map-file=*
        """,
        "specs": "-specs{} --specs{}",
        "module cache": "-fmodules -fcxx-modules -fimplicit-modules",
        "ignored": """
            -f* -W* -g* -M* -MF{} -MT{} -MQ{} -MJ{} -E -P -C -CC -H -v -p -pg -Q* -R* -pipe -pedantic* --pedantic*
            -l{} -L{} -T{} -u{} -z{} -e{} -G{} -s -s* -r -rdynamic -pie -no-pie -nostdlib* -nostartfiles -nolibc
            -nodefaultlibs -rtlib=* --rtlib=* -unwindlib=* --unwindlib=* --ld-path=* --static -framework{}
            -Xlinker{} -Xassembler{} -Xanalyzer{} -Xcuda-ptxas{} -Xcuda-fatbinary{} -mllvm{} --param{} --analyze
            --coverage -coverage --save-temps* --debug -time* -dumpbase{} -dumpbase-ext{} -dumpdir{} -aux-info{}
            --dependencies --user-dependencies --write-dependencies --write-user-dependencies -dependency-file{}
            -dependency-dot{} -sys-header-deps -header-include-file{} -module-dependency-dir{} -module-file-deps
            -serialize-diagnostics{} --serialize-diagnostics{} -diagnostic-log-file{} -index-store-path{}
            -index-unit-output-path{} -gen-cdb-fragment-path{} -main-file-name{} -emit-* -cc1 -disable-*
            -integrated-as -no-integrated-as -no-integrated-cpp -pass-exit-codes --system-header-prefix{}
            --no-system-header-prefix{} --start-no-unused-arguments --end-no-unused-arguments -add-plugin{}
            -plugin-arg-* -load{} -debug-info-kind=* -diag-* -qopt-* -ipo -fp-model{} --no-warnings -quiet --hip-link
            --all-warnings --extra-warnings --verbose --offload-compress --no-cuda-version-check
        """,
        "unknown": "-undef -remap -fpreprocessed -fdirectives-only",
    },
)

MSVC = Syntax(
    "msvc",
    {
        "quote": "-iquote{}",
        "include": "-I{}",
        "system": "-external:I{} -imsvc{} -isystem{}",
        "after": "-idirafter{}",
        "force": "-FI{} -include{}",
        "define": "-D{}",
        "undefine": "-U{}",
        "pch": "-include-pch{}",
        "pch file": "-Fp* -Fp:{}",
        "make pch": "-Yc*",
        "use pch": "-Yu*",
        "module": "-reference{} -fmodule-file=*",
        "module output": "-ifcOutput{} -fmodule-output=*",
        "standard": "-std:*",
        "c": "-TC -Tc*",
        "c++": "-TP -Tp*",
        "triple": "-target{} --target{}",
        "machine": "-m32 -m64",
        "config": "--config{}",
        "for clang": "-Xclang{}",
        "for clang driver": "-clang:*",
        "compile": "-c",
        "output": "-Fo* -Fo:{} -o{}",
        "end": "--",
        "parsing": """
            -M* -LD* -EH* -GR* -GX* -J -O* -RTC* -Za -Ze -Zc:* -Zp* -Zl -ZW* -X -arch:* -fp:* -openmp* -permissive*
            -await* -kernel -clr* -utf-8 -source-charset:* -execution-charset:* -constexpr:* -guard:* -volatile:* -vm*
            -vd* -Gd -Gr -Gv -Gz -wd{} -we{} -experimental:preprocessor -experimental:c11atomics -fsanitize=* -m*
            -fms-* -fmsc-version=* -fno-* -Wno-* -Werror=* -winsysroot{} -vctoolsdir{} -vctoolsversion{} -winsdkdir{}
            -winsdkversion{} --driver-mode=* -ifcSearchDir{} -interface -internalPartition
        """,
        "ignored": """
            -nologo -W* -w* -G* -Z* -F* -Fd:{} -Fe:{} -Fi:{} -Q* -f* -g* -d1* -d2* -E -EP -P -C -Y- -Yd -Yl* -MP*
            -bigobj -sdl* -analyze* -analyze:log{} -diagnostics:* -errorReport:* -external:* -showIncludes* -JMC*
            -sourceDependencies{} -sourceDependencies:directives{} -scanDependencies{} -doc* -favor:* -hotpatch -Brepro*
            -homeparams -cgthreads* -pathmap:* -experimental:* -validate-charset* -options:strict -showFilenames*
            -link -mllvm{} -no-canonical-prefixes -pedantic* --coverage -ifcOnly
        """,
        "unknown": "-u -external:env:* -FU{} -ifcMap{}",
    },
    leads="-/",
    searches_ancestors=True,
)

NVCC = Syntax(
    "nvcc",
    {
        "include": "-I{} --include-path{}",
        "system": "-isystem{} --system-include{}",
        "force": "-include{} --pre-include{}",
        "define": "-D{} --define-macro{}",
        "undefine": "-U{} --undefine-macro{}",
        "language": "-x{} --x{}",
        "standard": "-std{} --std{}",
        "host compiler": "-ccbin{} --compiler-bindir{}",
        "response": "-optf{} --options-file{}",
        "for host": "-Xcompiler{} --compiler-options{}",
        "compile": "-c --compile -dc --device-c -dw --device-w -ptx --ptx -cubin --cubin -fatbin --fatbin",
        "output": "-o{} --output-file{}",
        "parsing": """
            -O{} --optimize{} -arch{} --gpu-architecture{} -code{} --gpu-code{}
            -gencode{} --generate-code{} -rdc{} --relocatable-device-code{} -m64 --m64 --machine{} -G --device-debug
            -expt-* --expt-* -extended-lambda --extended-lambda -use_fast_math --use_fast_math -default-stream{}
            --default-stream{} -noeh --no-exceptions -allow-unsupported-compiler --allow-unsupported-compiler
            -forward-unknown-to-host-compiler --forward-unknown-to-host-compiler -forward-unknown-opts
            --forward-unknown-opts -target-dir{} --target-directory{} -use-local-env --use-local-env -ewp -w
            -pthread -fopenmp -fPIC -fPIE -march=* -mavx* -msse*
        """,
        "ignored": """
            -M -MM -MD -MMD -MP -MF{} -MT{} --generate-* --dependency-output{} --dependency-target-name{} -g --debug
            -lineinfo -pg -v --verbose -W* --W* -Werror{} --Werror{} --disable-warnings -l{} -L{} -shared --shared
            -keep --keep -keep-dir{} --keep-dir{} -save-temps --save-temps -odir{} --output-directory{} -objtemp
            --objdir-as-tempdir -time{} --time{} -t{} --threads{} -split-compile{} --split-compile{} -Xptxas{}
            --ptxas-options{} -Xlinker{} --linker-options{} -Xnvlink{} -Xfatbin{} -Xcudafe{} -Xarchive{} -cudart{}
            --cudart{} -maxrregcount{} --maxrregcount{} -ftz{} --ftz{} -prec-* --prec-* -fmad{} --fmad{} -diag-*
            --diag-* -res-usage --resource-usage -src-in-ptx --source-in-ptx -restrict --restrict -dlto -dopt{}
            --display-error-number --extra-device-vectorization -compress-mode{} --compress-mode{} -fvisibility*
            -fdevice-time-trace{} --fdevice-time-trace{} --forward-unknown-to-host-linker
        """,
    },
    lists=frozenset({"include", "system", "force", "define", "undefine", "response"}),
)

IAR = Syntax(
    "iar",
    {
        "include": "-I{}",
        "system": "--system_include_dir{}",
        "force": "--preinclude{}",
        "define": "-D{}",
        "c++": "--c++ --ec++ --eec++",
        "no stdinc": "--no_system_include",
        "response": "-f{} --f{}",
        "output": "-o{} --output{}",
        "ignored": """
            -c -e -r -O* -l* --debug --silent
            --cpu{} --cpu_mode{} --core{} --fpu{} --endian{} --thumb --arm --aeabi --cmse
            --dlib_config{} --libc++ --no_* --diag_* --warn* --remarks --dependencies* --vla --c89 --strict --char_is_*
            --require_prototypes --use_c++_inline --enable_* --code_model{} --data_model{} --mfc --relaxed_fp
            --source_encoding{} --text_out{} --utf8_text_in --error_limit{} --header_context --only_stdout
        """,
    },
    searches_ancestors=True,
)

ARMCC = Syntax(
    "armcc",
    {
        "include": "-I{}",
        "system": "-J{}",
        "force": "--preinclude{}",
        "define": "-D{}",
        "undefine": "-U{}",
        "c": "--c90 --c99",
        "c++": "--cpp --cpp11",
        "response": "--via{}",
        "compile": "-c -S",
        "output": "-o{}",
        "ignored": """
            -g -O* -W --cpu{} --fpu{} --fpmode{} --apcs{} --thumb --arm --li --bi --littleend --bigend --gnu --debug
            --split_sections --diag_* --depend* --md --omf_browse{} --list* --asm* --interleave --library_type{}
            --no_* --signed_chars --unsigned_chars --enum_is_int --exceptions --rtti --strict* --remarks --brief_*
        """,
    },
    lists=frozenset({"include", "system"}),
    searches_ancestors=True,
    searches_directory=True,
)

TI = Syntax(
    "ti",
    {
        "include": "-I{} -i{} --include_path{}",
        "force": "--preinclude{}",
        "define": "-D{} -d{} --define{}",
        "undefine": "-U{} -u{} --undefine{}",
        "c++": "--cpp_default -fg --cpp_file=*",
        "response": "--cmd_file{} -@{}",
        "compile": "-c --compile_only",
        "output": "--output_file{} -fe{}",
        "ignored": """
            -g -k -q -O* -o* -m* -v* -pd* -pp* -fr{} --silicon_* --code_* --data_model* --abi* --float_support* --fp_*
            --opt_* --diag_* --display_error_number --verbose_diagnostics --issue_remarks --emit_warnings_as_errors
            --preproc_* --obj_* --asm_directory* --gen_* --symdebug:* --c89 --c99 --c11 --c++03 --c++14 --gcc --c_file=*
            --relaxed_ansi --strict_ansi --little_endian --endian* --enum_type* --printf_support* --advice:* --quiet
            --cla_support* --tmu_support* --vcu_support* --idiv_support* --use_hw_mpy* --exceptions --rtti --keep_asm
        """,
    },
)

NASM = Syntax(
    "nasm",
    {
        "include": "-I{} -i{}",
        "force": "-P{} -p{} --include{}",
        "define": "-D{} -d{}",
        "undefine": "-U{} -u{}",
        "response": "-@{}",
        "output": "-o{}",
        "ignored": "-f{} -F{} -g* -O* -w* -W* -M* -MD{} -MF{} -MQ{} -MT{} -l{} -X{} --prefix{} --depfile{}",
    },
    searches_directory=True,
)
