"""Signing in."""

from flownex.settings.base import FLOWNEX_HOME

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "flownex.web.accounts.adapters.Adapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_REAUTHENTICATION_METHODS = ["password"]
MFA_ADAPTER = "flownex.web.accounts.adapters.TwoFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # nobody signs up, so nobody chooses their address
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "FlowNex"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "flownex.web.accounts.single_sign_on.ProviderAdapter"
# Counts of failed sign-ins. In the data folder they outlive a restart, and every server shares them.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": FLOWNEX_HOME / "cache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}
