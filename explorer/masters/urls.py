from django.urls import path
from rest_framework.routers import SimpleRouter

from explorer.masters import api, views

router = SimpleRouter()
router.register("masters", api.MasterReportViewSet)

urlpatterns = [
    path("masters/", views.master_list, name="masters"),
    path("masters/<int:pk>/", views.master, name="master"),
]
api_urlpatterns = router.urls
