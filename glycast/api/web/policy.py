"""The content security policy of the pages."""


def _headers(*directives: str) -> dict[str, str]:
    shared = ("default-src 'none'", "base-uri 'none'", "form-action 'self'")
    own = ("script-src 'self'", "style-src 'self'", "connect-src 'self'")
    policy = "; ".join((*shared, *own, "frame-ancestors 'none'", *directives))
    return {"Content-Security-Policy": policy, "Cross-Origin-Opener-Policy": "same-origin"}


# The one trusted type is the service worker's address, so no string is ever parsed as HTML.
PAGE_HEADERS = _headers(
    "img-src 'self'",
    "manifest-src 'self'",
    "worker-src 'self'",
    "require-trusted-types-for 'script'",
    "trusted-types service-worker",
)
# Swagger UI draws its icons from data addresses, and renders descriptions as HTML.
REFERENCE_HEADERS = _headers("img-src 'self' data:")
