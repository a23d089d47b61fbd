"""What every paper shares. Internal: it may change in any release."""
