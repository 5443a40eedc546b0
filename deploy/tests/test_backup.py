"""Backup and restore as docs/deployment.md runs them: with a container's settings, through a pipe."""

import image
from api_server import Namespace
from compose_stack import Stack
from json_calls import Caller
from machines import output
from players import ended_match, has_ended
from pods import Deployment, Pod


def test_a_backup_from_compose_is_restored_into_an_emptied_redis(network):
    stack = Stack(network)
    replica = stack.machines["parlor-1"]
    token, match_id = ended_match(Caller.at(stack.host, stack.port))
    backup = replica.pipe(["parlor", "backup", "-"])

    for name in ("parlor-1", "parlor-2", "redis"):
        stack.machines[name].kill()
    output(stack.machines["redis"].execute(["rm", "-r", "/data/appendonlydir"]))
    stack.start("redis")
    replica.pipe([*image.ENTRYPOINT, "restore", "-"], backup)
    stack.start("parlor-1")
    assert has_ended(Caller.at(replica.address, 50051, token), match_id)


def test_the_settings_of_the_admin_api_and_the_archive_do_not_get_in_a_backups_way(stack_and_backend):
    stack, _ = stack_and_backend
    assert stack.machines["parlor-1"].pipe(["parlor", "backup", "-"])


def test_a_running_pod_restores_its_backup_under_a_new_prefix_to_which_the_release_then_moves(api_server, network):
    namespace = Namespace(api_server, "backup")
    namespace.release("install")
    redis = namespace.get("statefulset", "parlor-redis")["spec"]["template"]["spec"]
    Pod(network, namespace, "parlor-redis", redis).start()
    (pod,) = Deployment(network, namespace, replicas=1).pods
    token, before = ended_match(Caller.at(pod.machine.address, 50051))
    backup = pod.machine.pipe(["parlor", "backup", "-"])
    later_token, after = ended_match(Caller.at(pod.machine.address, 50051))

    pod.machine.pipe(["parlor", "restore", "-", "--redis-key-prefix", "restored"], backup)
    namespace.kubectl("delete", "deployment/parlor")
    pod.machine.kill()
    namespace.release("upgrade", "--reuse-values", "--set=redis.keyPrefix=restored")
    (pod,) = Deployment(network, namespace, replicas=1).pods
    assert has_ended(Caller.at(pod.machine.address, 50051, token), before)
    assert not has_ended(Caller.at(pod.machine.address, 50051, later_token), after)
