"""Text in and out, for the command line and the web page."""
