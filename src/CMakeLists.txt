include(library.cmake)
if(LINERATE_TOOL)
  include(tool.cmake)
endif()
