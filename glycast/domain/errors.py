"""Refusals whose message is written for the user, and so may be shown to them."""


class RefusalError(Exception):
    """The message may quote the user's own input, so it is never logged."""


class InvalidInputError(RefusalError):
    pass


class TooLargeError(RefusalError):
    pass


class UnauthenticatedError(RefusalError):
    pass


class ForbiddenError(RefusalError):
    pass


class NotFoundError(RefusalError):
    pass


class ConflictError(RefusalError):
    pass


class OutdatedError(RefusalError):
    """The caller meant to change a version that is no longer the current one."""


class TryAgainError(RefusalError):
    """For a job: something outside is failing, and may recover."""


class RateLimitedError(RefusalError):
    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds
