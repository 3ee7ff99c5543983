# cmake -B build && cmake --build build && build/show
cmake_minimum_required(VERSION 3.20)
project(show C CXX)

include(Mic.cmake)
mic_add_library(settings ../settings.mi --catch-panics)

add_executable(show main.cpp)
target_compile_features(show PRIVATE cxx_std_17)
target_link_libraries(show PRIVATE settings)
