"""HTTP to other servers: the address checks, the proxy and the certificate authorities. Import it lazily."""
