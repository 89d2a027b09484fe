# linerate_embed_page(TARGET FOLDER)
#
# Compiles FOLDER's page.css and page.js, and Chart.js, into TARGET, so that a report needs no other
# file.
function(linerate_embed_page target folder)
  find_file(LINERATE_CHART_JS NAMES chart.min.js chart.umd.min.js chart.umd.js
    PATH_SUFFIXES share/javascript/chart.js javascript/chart.js
    PATHS /usr /usr/local DOC "The browser bundle of Chart.js 3 or 4")
  if(NOT LINERATE_CHART_JS)
    message(FATAL_ERROR "Chart.js was not found. Install it (Debian's libjs-chart.js), or set "
                        "LINERATE_CHART_JS to its browser bundle, from version 3 or 4.")
  endif()
  cmake_path(ABSOLUTE_PATH folder)
  file(READ "${folder}/page.css" style_sheet)
  file(READ "${folder}/page.js" page_script)
  file(READ "${LINERATE_CHART_JS}" chart_library)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    "${folder}/page.css" "${folder}/page.js" "${LINERATE_CHART_JS}")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/page_assets.cpp.in" "${output}" @ONLY)
  target_sources(${target} PRIVATE "${output}")
endfunction()
