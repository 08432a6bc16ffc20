paddock_test(secrets PRIVATE paddock_test_https_support paddock_network_secrets)
add_dependencies(test-secrets paddock-keyring)
paddock_test_as_root(secrets "SecretUse.TheValueIsNowhere*")
