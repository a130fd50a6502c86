from glycast.services.accounts.mailing import send as mail_link  # noqa: F401
