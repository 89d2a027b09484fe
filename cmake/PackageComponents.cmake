# CPack reads this for each generator.
if(CPACK_GENERATOR STREQUAL "TGZ")
  set(CPACK_COMPONENTS_ALL library docs portable)
else()
  set(CPACK_COMPONENTS_ALL library docs tool)
endif()
