cmake_minimum_required(VERSION 3.20)
project(world C)
find_package(MPI REQUIRED)
enable_testing()

add_executable(world ../world.c)
target_link_libraries(world MPI::MPI_C)

set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:world>)
add_test(NAME three-ranks COMMAND ${launch} 3)
add_test(NAME a-failure-is-seen COMMAND ${launch} 4)
set_tests_properties(a-failure-is-seen PROPERTIES WILL_FAIL TRUE)
