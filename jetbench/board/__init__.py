"""The Jetson: identity, power modes, clocks, heat, rails, memory."""
