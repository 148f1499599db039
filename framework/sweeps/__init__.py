"""What a sweep varies, and the contract of its fast path."""
