gfxsim_test(loader_test SOURCES runtime/device_test.cpp runtime/queues_test.cpp
  runtime/relaunch_test.cpp
  loader/loader_test.cpp state/address_allocator_test.cpp state/memory_test.cpp
  LIBRARIES gfxsim_test_support)
gfxsim_test(debugger_test SOURCES debug/debugger_test.cpp LIBRARIES gfxsim_test_support)
add_subdirectory(execution)
add_subdirectory(jit)
add_subdirectory(arithmetic)
add_subdirectory(matrix)
add_subdirectory(checks)
add_subdirectory(analysis)
