"""Ways to an account. allauth signs people in; there is no sign-up, only links and single sign-on."""
