"""What writes the site's pages from the code and from reports/. Internal: it may change in any release."""
