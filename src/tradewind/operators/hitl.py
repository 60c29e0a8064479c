"""Tasks that wait for a person, and hold no slot meanwhile."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any

from tradewind.model.errors import suggest
from tradewind.model.human import Person, Question
from tradewind.operators.branch import BranchMixIn, skip_downstream
from tradewind.operators.exceptions import HITLRejectException, HITLTimeoutError
from tradewind.sdk.context import Context
from tradewind.sdk.describe import _params as described_params
from tradewind.sdk.human import TaskAwaitingInput
from tradewind.sdk.notifier import BaseNotifier
from tradewind.sdk.operator import BaseOperator, InvalidArgument
from tradewind.sdk.skip import SkipMixin

_REPLY = ("chosen_options", "params_input", "responded_at", "responded_by_user")


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]


class HITLOperator(BaseOperator):
    template_fields: Collection[str] = ("subject", "body")

    def __init__(
        self,
        *,
        subject: str,
        options: Sequence[str],
        body: str | None = None,
        defaults: str | Sequence[str] | None = None,
        multiple: bool = False,
        notifiers: BaseNotifier | Sequence[BaseNotifier] | None = None,
        assigned_users: Mapping[str, str] | Sequence[Mapping[str, str]] | None = None,
        response_timeout: timedelta | None = None,
        **kwargs: Any,
    ) -> None:
        # Before there was a response_timeout, execution_timeout meant that.
        self.response_timeout = response_timeout or kwargs.pop("execution_timeout", None)
        super().__init__(**kwargs)
        self.subject, self.body, self.multiple = subject, body, multiple
        self.options, self.defaults = _listed(options), _listed(defaults) or None
        self.notifiers, self.assigned_users = _listed(notifiers), _listed(assigned_users)
        if not self.options:
            raise InvalidArgument(f"Task {self.task_id!r} needs options to choose from.")
        self._check_options(self.defaults or (), "defaults")
        if len(self.defaults or ()) > 1 and not multiple:
            raise InvalidArgument(f"Task {self.task_id!r} has several defaults, so it needs multiple=True.")
        if not all(
            isinstance(user, Mapping) and {"id", "name"} <= user.keys() for user in self.assigned_users
        ):
            raise InvalidArgument(
                f"Task {self.task_id!r}: each of assigned_users is a dict with id and name."
            )

    def _check_options(self, given: Collection[str], argument: str) -> None:
        for option in given:
            if option not in self.options:
                hint = suggest(str(option), self.options)
                raise InvalidArgument(f"Task {self.task_id!r}: {option!r} in {argument} is no option.{hint}")

    def execute(self, context: Context) -> Any:
        question = Question(
            subject=str(self.subject),
            body=self.body and str(self.body),
            options=self.options,
            defaults=self.defaults,
            multiple=self.multiple,
            params=described_params(self.own_params),
            assigned_users=[Person(str(user["id"]), user["name"]) for user in self.assigned_users],
        )
        for notifier in self.notifiers:
            notifier(context)
        raise TaskAwaitingInput(question, method_name="execute_complete", timeout=self.response_timeout)

    def execute_complete(self, context: Context, event: dict[str, Any]) -> Any:
        if "error" in event:
            raise HITLTimeoutError(event["error"])
        return {name: event[name] for name in _REPLY}

    @staticmethod
    def generate_link_to_ui_from_context(*, context: Context, base_url: str | None = None) -> str:
        """The page on which to reply."""
        url: str = context["ti"].log_url.partition("?")[0]
        return base_url.rstrip("/") + url[url.rindex("/dags/", 0, url.index("/runs/")) :] if base_url else url


class ApprovalOperator(HITLOperator, SkipMixin):
    APPROVE, REJECT = "Approve", "Reject"

    def __init__(
        self, *, ignore_downstream_trigger_rules: bool = False, fail_on_reject: bool = False, **kwargs: Any
    ) -> None:
        if fixed := sorted(kwargs.keys() & {"options", "multiple"}):
            raise InvalidArgument(f"An approval's {fixed[0]} cannot be chosen; use HITLOperator for that.")
        super().__init__(options=[self.APPROVE, self.REJECT], multiple=False, **kwargs)
        self.ignore_downstream_trigger_rules = ignore_downstream_trigger_rules
        self.fail_on_reject = fail_on_reject

    def execute_complete(self, context: Context, event: dict[str, Any]) -> Any:
        reply = super().execute_complete(context, event)
        if reply["chosen_options"] != [self.APPROVE]:
            if self.fail_on_reject:
                raise HITLRejectException(f"{self.subject!r} was rejected.")
            skip_downstream(self, context, all_the_way=self.ignore_downstream_trigger_rules)
        return reply


class HITLBranchOperator(HITLOperator, BranchMixIn):
    def __init__(self, *, options_mapping: Mapping[str, str] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.options_mapping = options_mapping or {}
        self._check_options(self.options_mapping, "options_mapping")

    def execute_complete(self, context: Context, event: dict[str, Any]) -> Any:
        chosen = super().execute_complete(context, event)["chosen_options"]
        return self.do_branch(context, [self.options_mapping.get(option, option) for option in chosen])


class HITLEntryOperator(HITLOperator):
    """Asks for its `params` to be filled in."""

    OK = "OK"

    def __init__(self, **kwargs: Any) -> None:
        if "options" not in kwargs:
            kwargs = {"options": [self.OK], "defaults": [self.OK], **kwargs}
        super().__init__(**kwargs)
