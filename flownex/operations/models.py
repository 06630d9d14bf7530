"""What the instance records about itself."""

from django.db import models


class KeyFingerprint(models.Model):
    """One row, which tells the secret key that the database was set up with from any other."""

    value = models.CharField(max_length=64)
