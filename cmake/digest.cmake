# The digest is over sources, not the binary, so that a lock holds under another compiler.
file(READ ${OUT}/digested.txt paths)
list(SORT paths)
set(listing "")
foreach(path ${paths})
  file(SHA256 ${path} digest)
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(APPEND listing "${digest}  ${name}\n")
endforeach()
string(SHA256 digest "${listing}")
file(WRITE ${OUT}/build.c
  "#include \"base/embedded.h\"\n"
  "const char ee_release[] = \"${VERSION}\";\n"
  "const char ee_source_sha256[] = \"${digest}\";\n")
