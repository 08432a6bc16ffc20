paddock_library(branch PUBLIC paddock_review PRIVATE paddock_text)
