"""The methods of `Client`, in one base class for each kind of work."""
