"""Which errors of a turn function mean that the model may work again later."""

#: No credit, a timeout, and too many requests. Any status from 500 on counts too.
_STATUSES = (402, 408, 429)


def is_outage(error: BaseException | None) -> bool:
    """Model clients give an HTTP status as `status_code`, and raise their own errors from those of the network."""
    seen: list[BaseException] = []
    while error is not None and error not in seen:
        status = getattr(error, "status_code", None)
        if isinstance(status, int):
            return status in _STATUSES or status >= 500
        if isinstance(error, TimeoutError | ConnectionError) or _is_transport_error(error):
            return True
        seen.append(error)
        error = error.__cause__
    return False


def _is_transport_error(error: BaseException) -> bool:
    """That of httpx, which this library does not depend on."""
    return any(each.__name__ == "TransportError" for each in type(error).__mro__)
