from django.urls import path

from explorer.pages import views
from explorer.pages.api import (
    agents,
    jobs,
    jobs_tab,
    overview,
    quota,
    roles,
    round_cost,
    rounds,
    scenario,
    uploads,
)

RUN = "runs/<int:pk>/"
ROUND = f"{RUN}rounds/<int:round>/"
REVISION = "scenarios/<int:pk>/revisions/<int:number>/"

urlpatterns = [
    path("", views.home, name="home"),
    path("scenarios/", views.scenarios, name="scenarios"),
    path("scenarios/new/", views.new_scenario, name="new-scenario"),
    path("scenarios/<int:pk>/", views.scenario, name="scenario"),
    path("runs/", views.runs, name="runs"),
    path(RUN, views.run, name="run"),
]
api_urlpatterns = [
    path("uploads/", uploads.upload, name="api-uploads"),
    path(f"{REVISION}contents/", scenario.contents, name="api-revision-contents"),
    path(f"{REVISION}<slug:name>/", scenario.table, name="api-revision-table"),
    path(f"{RUN}outline/", overview.outline, name="api-run-outline"),
    path(f"{RUN}outcome/", overview.outcome, name="api-run-outcome"),
    path(f"{RUN}framework-outcomes/", overview.framework_outcomes, name="api-run-outcomes"),
    path(f"{RUN}role-outcomes/", overview.role_outcomes, name="api-run-role-outcomes"),
    path(f"{RUN}jobs/", jobs_tab.table, name="api-run-jobs"),
    path(f"{RUN}job-counts/", jobs_tab.counts, name="api-run-job-counts"),
    path(f"{RUN}job-timeline/", jobs_tab.timeline, name="api-run-job-timeline"),
    path(f"{RUN}job-waits/", jobs_tab.waits, name="api-run-job-waits"),
    path(f"{RUN}series/<slug:name>/", overview.series, name="api-run-series"),
    path(f"{RUN}roles/", roles.roles, name="api-run-roles"),
    path(f"{RUN}role-frameworks/", roles.role_frameworks, name="api-run-role-frameworks"),
    path(f"{RUN}quota/", quota.quota, name="api-run-quota"),
    path(f"{RUN}quotas/", quota.quotas, name="api-run-quotas"),
    path(f"{RUN}breaches/", quota.breaches, name="api-run-breaches"),
    path(f"{RUN}agent-picture/", agents.picture, name="api-run-agent-picture"),
    path(f"{RUN}agents/", agents.table, name="api-run-agents"),
    path(f"{RUN}agent/", agents.one_agent, name="api-run-agent"),
    path(f"{RUN}agent/contents/", agents.contents, name="api-run-agent-contents"),
    path(f"{RUN}moment/", rounds.moment, name="api-run-moment"),
    path(f"{RUN}round-cost/", round_cost.costs, name="api-round-cost"),
    path(f"{RUN}round-cost/jobs/", round_cost.start, name="api-round-cost-jobs"),
    path(f"{RUN}round-cost/remedies/", round_cost.remedies, name="api-round-remedies"),
    path(f"{RUN}round-cost/remedies/<int:place>/", round_cost.try_remedy, name="api-round-remedy"),
    path(f"{RUN}timings/", rounds.timings, name="api-run-timings"),
    path(ROUND, rounds.round_figures, name="api-round"),
    path(f"{ROUND}jobs/", jobs.round_jobs, name="api-round-jobs"),
    path(f"{ROUND}rerun/", rounds.rerun, name="api-round-rerun"),
    path(f"{ROUND}offers/", rounds.offers, name="api-round-offers"),
    path(f"{ROUND}steps/", rounds.steps, name="api-round-steps"),
]
