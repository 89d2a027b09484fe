set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initialisers leave out fields on purpose.
set(flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion
          -Wno-sign-conversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND flags -Wno-restrict)  # It sees overlaps in std::string that are not there.
endif()

if(LINERATE_SANITIZE)
  list(APPEND flags -fsanitize=${LINERATE_SANITIZE} -fno-sanitize-recover=all
                    -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${LINERATE_SANITIZE})
endif()
if(LINERATE_SANITIZE MATCHES fuzzer)
  list(APPEND flags "-fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/fuzz/guided.txt")
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
