# find_package(spvgen) gives spvgen::spvgen, the static library, and spvgen::shared.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(NOT TARGET spvgen::spvgen)
    get_filename_component(spvgen_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

    add_library(spvgen::spvgen STATIC IMPORTED)
    set_target_properties(spvgen::spvgen PROPERTIES
        IMPORTED_LOCATION "${spvgen_PREFIX}/lib/libspvgen.a"
        INTERFACE_INCLUDE_DIRECTORIES "${spvgen_PREFIX}/include"
        INTERFACE_LINK_LIBRARIES Threads::Threads)

    add_library(spvgen::shared SHARED IMPORTED)
    set_target_properties(spvgen::shared PROPERTIES
        IMPORTED_LOCATION "${spvgen_PREFIX}/lib/libspvgen.so"
        INTERFACE_INCLUDE_DIRECTORIES "${spvgen_PREFIX}/include")
endif()
