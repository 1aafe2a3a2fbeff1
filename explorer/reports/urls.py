from django.urls import URLPattern
from rest_framework.routers import SimpleRouter

from explorer.reports.api import ReportViewSet

router = SimpleRouter()
router.register("reports", ReportViewSet)

urlpatterns: list[URLPattern] = []
api_urlpatterns = router.urls
