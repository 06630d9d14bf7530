"""A task's plan and its conversation."""

from django.urls import path

from flownex.web.plans import editor, playbooks
from flownex.web.task import conversation

urlpatterns = [
    path("plan/", editor.plan, name="plan"),
    path("plan/node/", editor.node, name="plan_node"),
    path("plan/arrange/", editor.arrange, name="arrange_plan"),
    path("plan/request/", editor.ask, name="request_plan_change"),
    path("plan/answers/", editor.answer, name="answer_planner"),
    path("plan/start/", editor.start, name="start_plan"),
    path("plan/playbook/", playbooks.save, name="save_playbook"),
    path("follow-up/", conversation.follow_up, name="follow_up"),
    path("feedback/", conversation.feedback, name="feedback"),
    path("revision/", conversation.revise, name="revise"),
]
