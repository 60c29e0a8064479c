"""Airflow 1.10's parts of a pod. The provider still takes any object that has `to_k8s_client_obj`."""

from dataclasses import asdict, dataclass
from typing import Any

from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator
from kubernetes.client import models


@dataclass
class Volume:
    name: str
    configs: dict[str, Any]
    """As in a manifest, in camel case."""

    def to_k8s_client_obj(self) -> Any:
        pod = {"spec": {"containers": [], "volumes": [{"name": self.name, **self.configs}]}}
        return PodGenerator.deserialize_model_dict(pod).spec.volumes[0]


@dataclass
class VolumeMount:
    name: str
    mount_path: str
    sub_path: str | None = None
    read_only: bool | None = None

    def to_k8s_client_obj(self) -> Any:
        return models.V1VolumeMount(**asdict(self))


@dataclass
class Port:
    name: str | None = None
    container_port: int | None = None

    def to_k8s_client_obj(self) -> Any:
        return models.V1ContainerPort(**asdict(self))
