"""Fields and paging, which the routes of every feature share."""
