# Builds the examples against an installed spvgen: cmake -B out -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(spvgen-examples C)

find_package(spvgen 0.1 REQUIRED)
add_executable(compile compile.c)
target_link_libraries(compile spvgen::spvgen)

find_package(OpenCL)
if(OpenCL_FOUND)
    add_executable(run_saxpy run_saxpy.c)
    target_link_libraries(run_saxpy OpenCL::OpenCL)
endif()
