paddock_library(ui_kit MOC PUBLIC paddock_base_sys Qt6::Widgets PRIVATE paddock_base_text Qt6::DBus Qt6::Svg)
