"""What all of fuzzygrid's programs share: flags, notices, progress and exit statuses."""
