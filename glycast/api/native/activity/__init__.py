"""Motion, the activities recognised in it, and what they do to glucose."""

from glycast.api.native.activity import activities, activity_effect, motion

ROUTERS = (activity_effect.router, activities.router, motion.router)
