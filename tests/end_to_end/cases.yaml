# Two commits each, and the translation units that the second one affects according to gcc 12 (-M -MG).
# test_cases.py explains the keys. `affected` was checked against gcc; `allowed`, `needs_flags` and
# `flags_settle_it` are model-labelled.

- name: diamond-and-chain
  about: "A header reached directly, down a chain or by two routes counts each TU once, and edges are not followed backwards."
  base:
    src/a.h: "#include \"b.h\"\nint a(void);\n"
    src/b.h: "int b(void);\n"
    src/left.h: "#include \"a.h\"\n"
    src/right.h: "#include \"a.h\"\n"
    src/top.h: "#include \"left.h\"\n#include \"right.h\"\n"
    src/direct.c: "#include \"a.h\"\n"
    src/chain.c: "#include \"left.h\"\n"
    src/diamond.c: "#include \"top.h\"\n"
    src/below.c: "#include \"b.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "#include \"b.h\"\nint a(int);\n"
  affected: [src/direct.c, src/chain.c, src/diamond.c]

- name: include-cycle
  about: "Every entry point into a guarded three-header cycle reaches a header that hangs off one member."
  base:
    src/a.h: "int a(void);\n"
    src/x.h: "#ifndef X_H\n#define X_H\n#include \"y.h\"\n#include \"a.h\"\n#endif\n"
    src/y.h: "#pragma once\n#include \"z.h\"\n"
    src/z.h: "#ifndef Z_H\n#define Z_H\n#include \"x.h\"\n#endif\n"
    src/from_x.c: "#include \"x.h\"\n"
    src/from_y.c: "#include \"y.h\"\n"
    src/from_z.c: "#include \"z.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/from_x.c, src/from_y.c, src/from_z.c]

- name: source-edited-added-deleted
  about: "Edited and new sources count, a deleted source does not, and neither do prose files or an unused header."
  base:
    src/a.h: "int a(void);\n"
    src/unused.h: "int b(void);\n"
    README.md: "#include \"a.h\"\n"
    src/edited.c: "#include \"a.h\"\n"
    src/gone.c: "#include \"a.h\"\nint gone;\n"
    src/same.c: "#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/edited.c: "#include \"a.h\"\nint e;\n"
    src/gone.c: null
    src/new.c: "int fresh;\n"
    src/unused.h: "int b(int);\n"
    README.md: "Usage:\n#include \"a.h\"\n"
  affected: [src/edited.c, src/new.c]

- name: source-included-by-source
  about: "A .cpp pulled into another .cpp passes the change on and is no TU itself unless the build compiles it."
  base:
    src/a.h: "int a(void);\n"
    src/part.cpp: "#include \"a.h\"\n"
    src/both.cpp: "#include \"a.h\"\n"
    src/unity.cpp: "#include \"part.cpp\"\n"
    tests/whitebox.cpp: "#include \"../src/both.cpp\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  units: [src/unity.cpp, src/both.cpp, tests/whitebox.cpp, src/other.c]
  affected: [src/unity.cpp, src/both.cpp, tests/whitebox.cpp]
  allowed: [src/part.cpp]
  flags_settle_it: true

- name: included-source-changes
  about: "Editing a source file also affects the TUs that include it."
  base:
    src/impl.c: "static int n;\n"
    tests/whitebox.c: "#include \"../src/impl.c\"\n"
    src/other.c: "int other;\n"
  change:
    src/impl.c: "static long n;\n"
  affected: [src/impl.c, tests/whitebox.c]

- name: unusual-header-suffixes
  about: "Files with any suffix or none are scanned once something includes them."
  base:
    lib/Mat/Dense: "#include \"src/core.tcc\"\n"
    lib/Mat/src/core.tcc: "#include \"core.ipp\"\n"
    lib/Mat/src/core.ipp: "#include \"core.inl\"\n"
    lib/Mat/src/core.inl: "#include \"ops.def\"\n"
    lib/Mat/src/ops.def: "#include \"rows.inc\"\n"
    lib/Mat/src/rows.inc: "#include \"table.txt\"\n"
    lib/Mat/src/table.txt: "// 1\n"
    lib/Mat/Sparse: "int b(void);\n"
    src/dense.cc: "#include <Mat/Dense>\n"
    src/sparse.cxx: "#include <Mat/Sparse>\n"
    src/other.c: "int other;\n"
  change:
    lib/Mat/src/table.txt: "// 2\n"
  flags: [-Ilib]
  affected: [src/dense.cc]

- name: assembly-source
  about: "A .S file is preprocessed, and its hash comments are not directives."
  base:
    src/regs.h: "#define R 1\n"
    src/start.S: "# set up the stack, it's needed first\n#include \"regs.h\"\n.long R\n"
    src/plain.S: "# the file regs.h is not used here\n.long 0\n"
    src/other.c: "int other;\n"
  change:
    src/regs.h: "#define R 2\n"
  affected: [src/start.S]

- name: include-inside-code
  about: "Includes count inside extern \"C\", a namespace or a function body, and far down a file."
  base:
    src/a.h: "int a(void);\n"
    src/linkage.cpp: "extern \"C\" {\n#include \"a.h\"\n}\n"
    src/space.cpp: "namespace n {\n#include \"a.h\"\n}\n"
    src/body.c: "void f(void) {\n#include \"a.h\"\n}\n"
    src/late.c: "int first;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n;\n#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/linkage.cpp, src/space.cpp, src/body.c, src/late.c]

- name: include-in-comments
  about: "Directives inside line and block comments are not includes."
  base:
    src/a.h: "int a(void);\n"
    src/line.c: "// #include \"a.h\"\n"
    src/block.c: "/*\n#include \"a.h\"\n*/\n"
    src/slash.c: "/*/\n#include \"a.h\"\n*/\n"
    src/tail.c: "#define N 1 /* note\n#include \"a.h\"\n*/\n"
    src/uses.c: "/* one **/\n#include \"a.h\"\n/* two */\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/uses.c]

- name: false-comment-openers
  about: "A slash-star inside a string, a character constant or a line comment does not hide the include after it."
  base:
    src/a.h: "int a(void);\n"
    src/string.c: "const char *g = \"dir/*\";\n#include \"a.h\"\nconst char *h = \"*/\";\n"
    src/line.c: "// matches dir/*\n#include \"a.h\"\n// */\n"
    src/char.c: "int c = '/*';\n#include \"a.h\"\n/* end */\n"
    src/escaped.c: "const char *s = \"\\\"/*\";\n#include \"a.h\"\n/* end */\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/string.c, src/line.c, src/char.c, src/escaped.c]

- name: include-in-string-or-macro
  about: "Directive text in a string, in a continued string or in a macro body is not an include."
  base:
    src/a.h: "int a(void);\n"
    src/one.c: "const char *s = \"#include <a.h>\";\n"
    src/continued.c: "const char *s = \"x\\\n#include <a.h>\\\n\";\n"
    src/macro.c: "#define TEXT \\\n#include <a.h>\n"
    src/uses.c: "#include <a.h>\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  flags: [-Isrc]
  affected: [src/uses.c]

- name: include-in-raw-string
  about: "Directive text in a raw string is not an include, whatever the prefix or delimiter."
  base:
    src/a.h: "int a(void);\n"
    src/plain.cpp: "auto s = R\"(\n#include \"a.h\"\n)\";\n"
    src/delim.cpp: "auto s = R\"gl(\n)\"\n#include \"a.h\"\n)gl\";\n"
    src/prefix.cpp: "auto s = u8R\"(\n#include \"a.h\"\n)\";\nauto w = LR\"(\n#include \"a.h\"\n)\";\n"
    src/uses.cpp: "#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/uses.cpp]

- name: continuation-splits-directive
  about: "A backslash-newline may fall anywhere in a directive, also with trailing blanks or CRLF."
  base:
    src/a.h: "int a(void);\n"
    src/word.c: "#inc\\\nlude \"a.h\"\n"
    src/gap.c: "#\\\ninclude \\\n  \"a.h\"\n"
    src/name.c: "#include \"a\\\n.h\"\n"
    src/blank.c: "#include \\  \n\"a.h\"\n"
    src/crlf.c: "#include \\\r\n\"a.h\"\r\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/word.c, src/gap.c, src/name.c, src/blank.c, src/crlf.c]

- name: directive-whitespace
  about: "Spaces, tabs, form feeds and vertical tabs around the hash are fine, and so is no space before the name."
  base:
    src/a.h: "int a(void);\n"
    src/spaced.c: "  #   include   \"a.h\"\n"
    src/tabs.c: "\t#\tinclude\t\"a.h\"\n"
    src/tight.c: "#include\"a.h\"\n"
    src/angle.c: "#include<a.h>\n"
    src/feed.c: "\f#include \"a.h\"\n"
    src/vtab.c: "\u000b#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  flags: [-Isrc]
  affected: [src/spaced.c, src/tabs.c, src/tight.c, src/angle.c, src/feed.c, src/vtab.c]

- name: comments-inside-directive
  about: "Comments before the hash or between a directive's parts count as blanks, even across lines."
  base:
    src/a.h: "int a(void);\n"
    src/b.h: "int b(void);\n"
    src/before.c: "/* c */ #include \"a.h\"\n"
    src/before_long.c: "/* c\n */ #include \"a.h\"\n"
    src/between.c: "#/* c */include/* d */\"a.h\"\n"
    src/across.c: "#include /* c\n d */ \"a.h\"\n"
    src/decoy.c: "#include /* \"a.h\" */ \"b.h\" // \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/before.c, src/before_long.c, src/between.c, src/across.c]

- name: digit-separators
  about: "Apostrophes in numbers open no character constant, in code or in a condition."
  base:
    src/a.h: "int a(void);\n"
    src/code.cpp: "int n = 1'000;\n#include \"a.h\"\nint m = 2'000;\n"
    src/cond.cpp: "#if 1'000 > 999\n#include \"a.h\"\n#endif\n"
    src/hidden.cpp: "int n = 0xA'B; /* it's off\n#include \"a.h\"\n*/\n"
    src/prefixed.cpp: "int n = 1'0; char c = '\"'; auto s = \"/*\"; auto d = u8'a';\n#include \"a.h\"\n/* end */\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/code.cpp, src/cond.cpp, src/prefixed.cpp]

- name: line-endings
  about: "CRLF, CR alone, a mix and a missing final newline all end a directive."
  base:
    src/a.h: "int a(void);\n"
    src/mid.h: "#include \"a.h\""
    src/crlf.c: "// c\r\n#include \"a.h\"\r\n"
    src/cr.c: "// c\r#include \"a.h\"\rint x;\r"
    src/mixed.c: "#if 0\r\n#endif\r#include \"a.h\"\n"
    src/bare.c: "#include \"mid.h\""
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/crlf.c, src/cr.c, src/mixed.c, src/bare.c]

- name: utf8-bom
  about: "A byte order mark does not hide a first-line include in a source or a header."
  base:
    src/a.h: "int a(void);\n"
    src/mid.h: {text: "#include \"a.h\"\n", encoding: utf-8-sig}
    src/first.c: {text: "#include \"a.h\"\n", encoding: utf-8-sig}
    src/via.c: "#include \"mid.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/first.c, src/via.c]

- name: non-utf8-bytes
  about: "Latin-1, Windows-1252 and Shift-JIS text, or a NUL in a comment, does not stop the scan."
  base:
    src/a.h: "int a(void);\n"
    src/latin.c: {text: "/* café */\n#include \"a.h\"\n", encoding: latin-1}
    src/win.c: {text: "// “quoted”\n#include \"a.h\"\n", encoding: cp1252}
    src/sjis.c: {text: "/* 日本 */\n#include \"a.h\"\n", encoding: shift_jis}
    src/nul.c: "/* \u0000 */\n#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/latin.c, src/win.c, src/sjis.c, src/nul.c]

- name: digraph-hash
  about: "The digraph %: introduces includes and conditionals just as # does."
  base:
    src/a.h: "int a(void);\n"
    src/uses.cpp: "%:include \"a.h\"\n"
    src/branch.c: "#if 0\n%:else\n#include \"a.h\"\n%:endif\n"
    src/dead.c: "%:if 0\n#include \"a.h\"\n%:endif\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/uses.cpp, src/branch.c]

- name: import-directive
  about: "GCC's #import is an include, while #line and #pragma naming a header are not."
  base:
    src/a.h: "int a(void);\n"
    src/uses.c: "#import \"a.h\"\n"
    src/line.c: "#line 5 \"a.h\"\nint x;\n"
    src/pragma.c: "#pragma include_alias(\"a.h\", \"a.h\")\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/uses.c]

- name: if-zero-nested
  about: "Everything in #if 0 is dead, nested branches included, and scanning resumes at the matching #endif."
  base:
    src/a.h: "int a(void);\n"
    src/dead.c: "#if 0\n#include \"a.h\"\n#endif\n"
    src/nested.c: "#if (0) // off\n#ifdef X\n#else\n#include \"a.h\"\n#endif\n#include \"a.h\"\n#endif\n"
    src/commented.c: "#if 0\n/*\n#endif\n*/\n#include \"a.h\"\n#endif\n"
    src/after.c: "#if 0\n#if 1\n#endif\n#endif\n#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/after.c]

- name: conditions-that-look-false
  about: "A condition that starts with 0 may be true, and false is an ordinary macro name in C."
  base:
    src/a.h: "int a(void);\n"
    src/or.c: "#if 0 || defined(ON)\n#include \"a.h\"\n#endif\n"
    src/hex.c: "#if 0x10\n#include \"a.h\"\n#endif\n"
    src/equal.c: "#if 0 == LEVEL\n#include \"a.h\"\n#endif\n"
    src/split.c: "#if 0 \\\n + 1\n#include \"a.h\"\n#endif\n"
    src/unsigned.c: "#if -1 > 0u\n#include \"a.h\"\n#endif\n"
    src/named.c: "#define false 1\n#if false\n#include \"a.h\"\n#endif\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  flags: [-DON]
  affected: [src/or.c, src/hex.c, src/equal.c, src/split.c, src/unsigned.c, src/named.c]

- name: ifdef-from-flags
  about: "A guarded include is live only in TUs whose -D and -U flags, read in order, leave the macro defined."
  base:
    src/a.h: "int a(void);\n"
    src/mid.h: "#ifdef FAST\n#include \"a.h\"\n#endif\n"
    src/on.c: "#include \"mid.h\"\n"
    src/off.c: "#include \"mid.h\"\n"
    src/undone.c: "#include \"mid.h\"\n"
    src/redone.c: "#include \"mid.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  unit_flags:
    src/on.c: [-DFAST]
    src/undone.c: [-DFAST, -UFAST]
    src/redone.c: [-UFAST, -D, "FAST=0"]
  affected: [src/on.c, src/redone.c]
  allowed: [src/off.c, src/undone.c]

- name: macro-set-by-includer
  about: "One header gives different includes to different TUs, and to one TU that includes it twice."
  base:
    src/a.h: "int a(void);\n"
    src/mid.h: "#ifdef FAST\n#include \"a.h\"\n#endif\n"
    src/a_off.c: "#include \"mid.h\"\n"
    src/on.c: "#define FAST\n#include \"mid.h\"\n"
    src/twice.c: "#include \"mid.h\"\n#define FAST\n#include \"mid.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/on.c, src/twice.c]
  allowed: [src/a_off.c]

- name: compiler-defined-macros
  about: "Macros from the compiler or from system headers appear in no flag, yet they switch includes on."
  base:
    src/a.h: "int a(void);\n"
    src/gnu.c: "#if defined(__GNUC__) && __GNUC__ >= 4\n#include \"a.h\"\n#endif\n"
    src/lang.cpp: "#if __cplusplus >= 201103L\n#include \"a.h\"\n#endif\n"
    src/limit.c: "#include <limits.h>\n#if INT_MAX > 32767\n#include \"a.h\"\n#endif\n"
    src/opt.c: "#ifdef __OPTIMIZE__\n#include \"a.h\"\n#endif\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  flags: [-O2]
  affected: [src/gnu.c, src/lang.cpp, src/limit.c, src/opt.c]

- name: has-include-header-appears
  about: "Adding a header that __has_include probes for affects the TU that then includes it."
  base:
    src/fallback.h: "int b(void);\n"
    src/uses.cpp: "#if __has_include(\"opt.h\")\n#include \"opt.h\"\n#else\n#include \"fallback.h\"\n#endif\n"
    src/plain.cpp: "#include \"fallback.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/opt.h: "int a(void);\n"
  affected: [src/uses.cpp]

- name: computed-same-file
  about: "An object-like macro in the same file names the header, in quotes, in angles or through an alias."
  base:
    src/a.h: "int a(void);\n"
    src/b.h: "int b(void);\n"
    src/quote.c: "#define HDR \"a.h\"\n#include HDR\n"
    src/angle.c: "#define SYS <a.h>\n#include SYS\n"
    src/alias.c: "#define OUTER INNER\n#define INNER \"a.h\"\n#include OUTER // why\n"
    src/decoy.c: "#define ELSEWHERE \"b.h\"\n#define UNUSED \"a.h\"\n#include ELSEWHERE\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  flags: [-Isrc]
  affected: [src/quote.c, src/angle.c, src/alias.c]

- name: computed-set-by-includer
  about: "A shared header includes whichever file each includer's macro names."
  base:
    src/a.h: "int a(void);\n"
    src/b.h: "int b(void);\n"
    src/expand.h: "#include TABLE\n"
    src/first.c: "#define TABLE \"b.h\"\n#include \"expand.h\"\n"
    src/second.c: "#define TABLE \"a.h\"\n#include \"expand.h\"\n"
    src/both.c: "#define TABLE \"b.h\"\n#include \"expand.h\"\n#undef TABLE\n#define TABLE \"a.h\"\n#include \"expand.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  affected: [src/second.c, src/both.c]
  allowed: [src/first.c]

- name: computed-several-definitions
  about: "A header macro with a definition per branch may take either value."
  base:
    src/a.h: "int a(void);\n"
    src/b.h: "int b(void);\n"
    src/pick.h: "#ifdef ALT\n#define HDR \"a.h\"\n#else\n#define HDR \"b.h\"\n#endif\n#include HDR\n"
    src/alt.c: "#include \"pick.h\"\n"
    src/usual.c: "#include \"pick.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  unit_flags:
    src/alt.c: [-DALT]
  affected: [src/alt.c]
  allowed: [src/usual.c]

- name: computed-from-flag
  about: "A -D flag whose value holds quotes or angles names the header."
  base:
    src/a.h: "int a(void);\n"
    src/b.h: "int b(void);\n"
    src/quote.c: "#include CONFIG\n"
    src/angle.c: "#include CONFIG\n"
    src/decoy.c: "#include CONFIG\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  flags: [-Isrc]
  unit_flags:
    src/quote.c: ["-DCONFIG=\"a.h\""]
    src/angle.c: ["-DCONFIG=<a.h>"]
    src/decoy.c: ["-DCONFIG=\"b.h\""]
  affected: [src/quote.c, src/angle.c]
  allowed: [src/decoy.c]
  needs_flags: true

- name: computed-function-like
  about: "Function-like macros build the header name by stringifying, pasting or wrapping in angles."
  base:
    src/port/uart_v2.h: "int a(void);\n"
    src/str.h: "#define STR_(x) #x\n#define STR(x) STR_(x)\n"
    src/plain.c: "#include \"str.h\"\n#include STR(port/uart_v2.h)\n"
    src/paste.c: "#include \"str.h\"\n#define DRIVER(n) STR(port/uart_##n.h)\n#include DRIVER(v2)\n"
    src/angle.c: "#define PORT(f) <port/f>\n#include PORT(uart_v2.h)\n"
    src/macros_only.c: "#include \"str.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/port/uart_v2.h: "int a(int);\n"
  flags: [-Isrc]
  affected: [src/plain.c, src/paste.c, src/angle.c]

- name: quote-prefers-own-folder
  about: "A quoted include takes the neighbour before -I, while an angle include skips the neighbour."
  base:
    include/a.h: "int a(void);\n"
    src/a.h: "int b(void);\n"
    src/quote.c: "#include \"a.h\"\n"
    src/angle.c: "#include <a.h>\n"
    app/far.c: "#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    include/a.h: "int a(int);\n"
  flags: [-Iinclude]
  affected: [src/angle.c, app/far.c]

- name: angle-ignores-own-folder
  about: "Changing a neighbour does not affect an angle include of the same name."
  base:
    src/a.h: "int a(void);\n"
    include/a.h: "int b(void);\n"
    src/quote.c: "#include \"a.h\"\n"
    src/angle.c: "#include <a.h>\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  flags: [-Iinclude]
  affected: [src/quote.c]
  allowed: [src/angle.c]
  flags_settle_it: true

- name: same-spelling-per-unit-order
  about: "TUs with different -I orders resolve one line of a shared header to different files."
  base:
    one/a.h: "int a(void);\n"
    two/a.h: "int b(void);\n"
    src/mid.h: "#include <a.h>\n"
    src/one.c: "#include \"mid.h\"\n"
    src/two.c: "#include \"mid.h\"\n"
    src/repeat.c: "#include \"mid.h\"\n"
    src/other.c: "int other;\n"
  change:
    one/a.h: "int a(int);\n"
  unit_flags:
    src/one.c: [-Ione, -Itwo]
    src/two.c: [-Itwo, -Ione]
    src/repeat.c: [-Ione, -Itwo, -Ione]
  affected: [src/one.c, src/repeat.c]
  allowed: [src/two.c]
  flags_settle_it: true

- name: iquote-only-for-quotes
  about: "-iquote comes before -I for quoted includes and is ignored for angle ones."
  base:
    quoted/a.h: "int a(void);\n"
    include/a.h: "int b(void);\n"
    src/quote.c: "#include \"a.h\"\n"
    src/angle.c: "#include <a.h>\n"
    src/other.c: "int other;\n"
  change:
    quoted/a.h: "int a(int);\n"
  flags: [-Iinclude, -iquote, quoted]
  affected: [src/quote.c]
  allowed: [src/angle.c]
  flags_settle_it: true

- name: isystem-and-idirafter-order
  about: "Search runs -I, then -isystem, then -idirafter, whatever their order on the command line."
  base:
    sys/a.h: "int a(void);\n"
    inc/a.h: "int b(void);\n"
    late/a.h: "int late;\n"
    src/only.c: "#include <a.h>\n"
    src/beaten.c: "#include <a.h>\n"
    src/wins.c: "#include <a.h>\n"
    src/after.c: "#include <a.h>\n"
    src/other.c: "int other;\n"
  change:
    sys/a.h: "int a(int);\n"
  unit_flags:
    src/only.c: [-isystemsys]
    src/beaten.c: [-isystem, sys, -Iinc]
    src/wins.c: [-idirafter, late, -isystem, sys]
    src/after.c: [-idirafter, sys]
  affected: [src/only.c, src/wins.c, src/after.c]
  allowed: [src/beaten.c]
  flags_settle_it: true

- name: include-next-chain
  about: "#include_next resumes the search after the folder where the current header was found."
  base:
    real/a.h: "int a(void);\n"
    wrap/a.h: "#include_next <a.h>\n"
    middle/a.h: "#include_next \"a.h\"\n"
    stop/a.h: "int b(void);\n"
    src/chain.c: "#include <a.h>\n"
    src/stopped.c: "#include <a.h>\n"
    src/other.c: "int other;\n"
  change:
    real/a.h: "int a(int);\n"
  unit_flags:
    src/chain.c: [-Iwrap, -Imiddle, -Ireal]
    src/stopped.c: [-Iwrap, -Istop, -Ireal]
  affected: [src/chain.c]
  allowed: [src/stopped.c]
  flags_settle_it: true

- name: same-basename-many-folders
  about: "Headers that share a basename are told apart by folder, and a suffix must match whole path parts."
  base:
    lib/net/util.h: "int a(void);\n"
    lib/disk/util.h: "int b(void);\n"
    lib/subnet/util.h: "int b(void);\n"
    lib/net/myutil.h: "int b(void);\n"
    lib/net/net.c: "#include \"util.h\"\n"
    lib/disk/disk.c: "#include \"util.h\"\n"
    src/n.c: "#include <net/util.h>\n"
    src/d.c: "#include <disk/util.h>\n"
    src/s.c: "#include <subnet/util.h>\n"
    src/m.c: "#include <net/myutil.h>\n"
    src/other.c: "int other;\n"
  change:
    lib/net/util.h: "int a(int);\n"
  flags: [-Ilib]
  affected: [lib/net/net.c, src/n.c]

- name: system-name-off-path
  about: "A project string.h off the search path does not affect users of the system one."
  base:
    src/util/string.h: "int a(void);\n"
    src/own.c: "#include \"util/string.h\"\n"
    src/libc.c: "#include <string.h>\n"
    src/other.c: "int other;\n"
  change:
    src/util/string.h: "int a(int);\n"
  affected: [src/own.c]
  allowed: [src/libc.c]
  flags_settle_it: true

- name: system-name-on-path
  about: "A project time.h on -I replaces the system one, but on -idirafter it does not."
  base:
    compat/time.h: "int a(void);\n"
    src/replaced.c: "#include <time.h>\n"
    src/libc.c: "#include <time.h>\n"
    src/other.c: "int other;\n"
  change:
    compat/time.h: "int a(int);\n"
  unit_flags:
    src/replaced.c: [-Icompat]
    src/libc.c: [-idirafter, compat]
  affected: [src/replaced.c]
  allowed: [src/libc.c]

- name: reached-through-system-header
  about: "A project header on -I is pulled in by a system header although no project file names it."
  base:
    compat/string.h: "#include_next <string.h>\n"
    src/uses.cpp: "#include <cstring>\n"
    src/other.c: "int other;\n"
  change:
    compat/string.h: "#include_next <string.h>\nint a(void);\n"
  flags: [-Icompat]
  affected: [src/uses.cpp]
  needs_flags: true

- name: generated-header-missing
  about: "A generated header absent from the repository does not stop the scan of later lines."
  base:
    src/a.h: "int a(void);\n"
    src/uses.c: "#include \"gen/version.h\"\n#include \"a.h\"\n"
    src/generated_only.c: "#include \"gen/version.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  flags: [-Ibuild]
  affected: [src/uses.c]

- name: forced-include
  about: "-include and -imacros add a header, with its own includes, that no source names."
  base:
    cfg/a.h: "int a(void);\n"
    cfg/prefix.h: "#include \"a.h\"\n"
    src/forced.c: "int f;\n"
    src/macros.c: "int m;\n"
    src/searched.c: "int s;\n"
    src/other.c: "int other;\n"
  change:
    cfg/a.h: "int a(int);\n"
  unit_flags:
    src/forced.c: [-include, cfg/prefix.h]
    src/macros.c: [-imacros, cfg/prefix.h]
    src/searched.c: [-include, prefix.h, -Icfg]
  affected: [src/forced.c, src/macros.c, src/searched.c]
  needs_flags: true

- name: forced-include-spellings
  about: "A forced include may be joined, long-form or passed through -Wp or -Xpreprocessor."
  base:
    cfg/a.h: "int a(void);\n"
    src/joined.c: "int joined_unit;\n"
    src/long.c: "int long_unit;\n"
    src/equals.c: "int equals_unit;\n"
    src/wp.c: "int wp_unit;\n"
    src/xpre.c: "int xpre_unit;\n"
    src/other.c: "int other;\n"
  change:
    cfg/a.h: "int a(int);\n"
  unit_flags:
    src/joined.c: [-includecfg/a.h]
    src/long.c: [--include, cfg/a.h]
    src/equals.c: [--include=cfg/a.h]
    src/wp.c: ["-Wp,-include,cfg/a.h"]
    src/xpre.c: [-Xpreprocessor, -include, -Xpreprocessor, cfg/a.h]
  affected: [src/joined.c, src/long.c, src/equals.c, src/wp.c, src/xpre.c]
  needs_flags: true

- name: search-flag-spellings
  about: "A search folder may be a separate word, untidy, long-form or built from -iprefix or a sysroot."
  base:
    sdk/inc/a.h: "int a(void);\n"
    src/split.c: "#include <a.h>\n"
    src/messy.c: "#include <a.h>\n"
    src/long.c: "#include <a.h>\n"
    src/prefix.c: "#include <a.h>\n"
    src/sysroot.c: "#include <a.h>\n"
    src/other.c: "int other;\n"
  change:
    sdk/inc/a.h: "int a(int);\n"
  unit_flags:
    src/split.c: [-I, sdk/inc]
    src/messy.c: [-Inowhere, -I./src/../sdk//inc/]
    src/long.c: [--include-directory=sdk/inc]
    src/prefix.c: [-iprefix, sdk/, -iwithprefixbefore, inc]
    src/sysroot.c: [--sysroot=sdk, -I=/inc]
  affected: [src/split.c, src/messy.c, src/long.c, src/prefix.c, src/sysroot.c]

- name: response-file
  about: "Search flags may sit in a response file, nested and quoted."
  base:
    "my inc/a.h": "int a(void);\n"
    outer.rsp: "-O1\n@inner.rsp\n"
    inner.rsp: "-I\"my inc\"\n"
    plain/a.h: "int b(void);\n"
    src/uses.c: "#include <a.h>\n"
    src/decoy.c: "#include <a.h>\n"
    src/other.c: "int other;\n"
  change:
    "my inc/a.h": "int a(int);\n"
  unit_flags:
    src/uses.c: ["@outer.rsp", -Iplain]
    src/decoy.c: [-Iplain]
  affected: [src/uses.c]
  allowed: [src/decoy.c]
  flags_settle_it: true

- name: build-decides-the-units
  about: "The build may skip a source file and compile a file with an odd suffix."
  base:
    src/a.h: "int a(void);\n"
    src/built.c: "#include \"a.h\"\n"
    src/win32.c: "#include \"a.h\"\n"
    src/odd.code: "#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/a.h: "int a(int);\n"
  unit_flags:
    src/odd.code: [-x, c]
  units: [src/built.c, src/odd.code, src/other.c]
  affected: [src/built.c, src/odd.code]
  allowed: [src/win32.c]
  needs_flags: true
  flags_settle_it: true

- name: dot-and-slash-spellings
  about: "Parent steps, ./ and doubled slashes all name the same file, and // in angles is no comment."
  base:
    inc/sub/a.h: "int a(void);\n"
    src/sub/a.h: "int b(void);\n"
    src/up.c: "#include \"../inc/sub/a.h\"\n"
    src/dot.c: "#include \"./../inc/./sub/a.h\"\n"
    src/double.c: "#include \"..//inc//sub/a.h\"\n"
    src/angle.c: "#include <sub//a.h>\n"
    src/detour.c: "#include <sub/../sub/a.h>\n"
    src/decoy.c: "#include \"./sub/a.h\"\n"
    src/other.c: "int other;\n"
  change:
    inc/sub/a.h: "int a(int);\n"
  flags: [-Iinc]
  affected: [src/up.c, src/dot.c, src/double.c, src/angle.c, src/detour.c]

- name: awkward-file-names
  about: "Spaces, non-ASCII letters, commas, brackets, apostrophes, # and $ are all legal in paths."
  base:
    "my lib/it's #1 $x.h": "int a(void);\n"
    "my lib/größe.h": "#include \"v1,2[x].h\"\n"
    "my lib/v1,2[x].h": "#include \"it's #1 $x.h\"\n"
    "src/main file.c": "#include <größe.h>\n"
    "src/日本.c": "#include \"../my lib/it's #1 $x.h\"\n"
    src/other.c: "int other;\n"
  change:
    "my lib/it's #1 $x.h": "int a(int);\n"
  flags: ["-Imy lib"]
  affected: ["src/main file.c", "src/日本.c"]

- name: symlinked-header
  about: "Changing a link's target affects users of the link, also through a second link."
  base:
    include/a.h: "int a(void);\n"
    link/b.h: {symlink: "../include/a.h"}
    link/c.h: {symlink: b.h}
    src/one.c: "#include \"../link/b.h\"\n"
    src/two.c: "#include <c.h>\n"
    src/other.c: "int other;\n"
  change:
    include/a.h: "int a(int);\n"
  flags: [-Ilink]
  affected: [src/one.c, src/two.c]

- name: symlinked-folder
  about: "A folder link, even one pointing at its own parent, gives a header another spelling."
  base:
    core/a.h: "int a(void);\n"
    include/proj: {symlink: "../core"}
    core/self: {symlink: "."}
    src/named.c: "#include <proj/a.h>\n"
    src/loop.c: "#include <proj/self/a.h>\n"
    src/other.c: "int other;\n"
  change:
    core/a.h: "int a(int);\n"
  flags: [-Iinclude]
  affected: [src/named.c, src/loop.c]

- name: parent-step-after-symlink
  about: "A .. after a folder link leaves the target folder, so tidying the path as text picks the wrong file."
  base:
    deep/a.h: "int a(void);\n"
    deep/pkg/mid.h: "#include \"../a.h\"\n"
    src/pkg: {symlink: "../deep/pkg"}
    src/a.h: "int b(void);\n"
    src/uses.c: "#include \"pkg/mid.h\"\n"
    src/local.c: "#include \"a.h\"\n"
    src/other.c: "int other;\n"
  change:
    deep/a.h: "int a(int);\n"
  affected: [src/uses.c]

- name: symlinked-header-neighbours
  about: "A linked header's quoted includes are looked up beside the link and not beside its target."
  base:
    view/a.h: "int a(void);\n"
    real/mid.h: "#include \"a.h\"\n"
    real/a.h: "int b(void);\n"
    view/mid.h: {symlink: "../real/mid.h"}
    src/linked.c: "#include \"../view/mid.h\"\n"
    src/direct.c: "#include \"../real/mid.h\"\n"
    src/other.c: "int other;\n"
  change:
    view/a.h: "int a(int);\n"
  affected: [src/linked.c]

- name: header-deleted
  about: "Deleting a header affects the TUs that still include it."
  base:
    include/a.h: "int a(void);\n"
    include/mid.h: "#include \"a.h\"\n"
    src/direct.c: "#include <a.h>\n"
    src/via.c: "#include <mid.h>\n"
    src/other.c: "int other;\n"
  change:
    include/a.h: null
  flags: [-Iinclude]
  affected: [src/direct.c, src/via.c]

- name: header-renamed
  about: "A rename affects updated includers, those left on the old name and those already on the new one."
  base:
    src/old.h: "int a(void);\n"
    src/mid.h: "#include \"old.h\"\n"
    src/updated.c: "#include \"mid.h\"\n"
    src/stale.c: "#include \"old.h\"\n"
    src/early.c: "#include \"new.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/old.h: null
    src/new.h: "int a(void);\n"
    src/mid.h: "#include \"new.h\"\n"
  affected: [src/updated.c, src/stale.c, src/early.c]

- name: new-header-shadows
  about: "A new header earlier in the search affects untouched TUs, and one later in the search does not."
  base:
    second/a.h: "int a(void);\n"
    second/b.h: "int b(void);\n"
    second/c.h: "int c;\n"
    src/path.c: "#include <a.h>\n"
    src/beside.c: "#include \"b.h\"\n"
    src/late.c: "#include <c.h>\n"
    src/exact.c: "#include \"../second/a.h\"\n"
    src/other.c: "int other;\n"
  change:
    first/a.h: "int a(int);\n"
    src/b.h: "int b(int);\n"
    third/c.h: "long c;\n"
  flags: [-Ifirst, -Isecond, -Ithird]
  affected: [src/path.c, src/beside.c]
  allowed: [src/late.c]
  flags_settle_it: true

- name: include-edges-rewired
  about: "When a header swaps one include for another, its users are affected but other users of either target are not."
  base:
    src/a.h: "int a(void);\n"
    src/b.h: "int b(void);\n"
    src/mid.h: "#include \"a.h\"\n"
    src/via.c: "#include \"mid.h\"\n"
    src/old_target.c: "#include \"a.h\"\n"
    src/new_target.c: "#include \"b.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/mid.h: "#include \"b.h\"\n"
  affected: [src/via.c]

- name: empty-header
  about: "A header that is empty before or after the change, or added empty, still counts."
  base:
    src/filled.h: ""
    src/emptied.h: "int a(void);\n"
    src/still.h: ""
    src/filled.c: "#include \"filled.h\"\n"
    src/emptied.c: "#include \"emptied.h\"\n"
    src/added.c: "#include \"added.h\"\n"
    src/still.c: "#include \"still.h\"\n"
    src/other.c: "int other;\n"
  change:
    src/filled.h: "int b(void);\n"
    src/emptied.h: ""
    src/added.h: ""
  affected: [src/filled.c, src/emptied.c, src/added.c]
