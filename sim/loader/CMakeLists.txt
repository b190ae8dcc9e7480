find_package(PkgConfig REQUIRED)
pkg_check_modules(FILE_FORMATS REQUIRED IMPORTED_TARGET GLOBAL libelf libdw libzstd zlib)

target_sources(gfxsim_core PRIVATE
  assembler.cpp bare_kernel.cpp bundle.cpp code_file.cpp code_object.cpp descriptor.cpp elf_file.cpp
  file_kind.cpp input_file.cpp kernel.cpp line_table.cpp linker.cpp metadata.cpp relocation.cpp
  target_id.cpp)
target_link_libraries(gfxsim_core PRIVATE PkgConfig::FILE_FORMATS)
target_compile_definitions(gfxsim_core PRIVATE MSGPACK_NO_BOOST)
