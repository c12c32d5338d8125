"""The web page: a Flask application that reaches the corpus only through a `Client`."""
