from django.urls import URLPattern, path
from rest_framework.routers import SimpleRouter

from explorer.runs import api, examples, rerecording

router = SimpleRouter()
router.register("runs", api.RunViewSet)

urlpatterns: list[URLPattern] = []
api_urlpatterns = [
    path("examples/", examples.list_examples, name="api-examples"),
    path("examples/<slug:name>/run/", examples.run_example, name="api-run-example"),
    path("runs/<int:pk>/rerecording/", rerecording.rerecording, name="api-run-rerecording"),
    *router.urls,
]
