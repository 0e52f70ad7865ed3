//! Missing waits and hardware hazards.
