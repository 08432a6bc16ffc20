paddock_library(files_secret_scan PRIVATE paddock_base_text ZLIB::ZLIB)
