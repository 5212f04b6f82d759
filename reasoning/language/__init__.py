"""Questions as pruned dependency trees."""
