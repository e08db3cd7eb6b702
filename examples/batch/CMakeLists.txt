cmake_minimum_required(VERSION 3.22)
project(batch C)

find_package(echoexam REQUIRED)
add_executable(batch main.c)
target_link_libraries(batch PRIVATE echoexam::echoexam)
