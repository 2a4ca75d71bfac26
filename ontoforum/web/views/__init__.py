"""One module for each part of the site. Each has a `blueprint`, and is named in `web.app`."""
