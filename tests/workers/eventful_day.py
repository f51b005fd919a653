"""One cluster's day, under two_nodes.py. What it sees goes to seen.json, for test_network.py.

The nodes are real. The autoscaler and `ray job submit` are played by this script.
"""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from two_nodes import ADDRESS, HEAD, HERE, second_node, start_head, start_ray, usual_environment

from pool_jobs import Naps, Scores, Squares
from running import COMMAND, write_bot
from small_programs import entry_of
from tichu_sim import InputError, new
from tichu_sim.plugins.libraries import BUILT_IN_CODE
from tichu_sim.workers import backends, pool as pools
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.ray_session import RaySession

seen = {}


def main():
    (HERE / "bots").mkdir()
    start_head(0)
    backends.GROWS_TO, backends._RECOUNT_SECONDS = 10, 1
    path = os.pathsep.join([str(other_commit()), os.environ["PYTHONPATH"]])
    with second_node(8, PYTHONPATH=path) as kill:
        with Pool(address=ADDRESS, progress=False) as pool:
            meet_other_commit(pool)
            send_a_program(pool)
            grow(pool)
            lose_a_node(pool, kill)
        submit_job()
    (HERE / "seen.json").write_text(json.dumps(seen))
    return 0


def other_commit():
    """Built-ins of which `greedy` plays as `random` does."""
    copy = shutil.copytree(BUILT_IN_CODE, HERE / "other" / BUILT_IN_CODE.name)
    with (copy / "greedy.py").open("a") as file:
        file.write("from tichu_strategies.random import strategy\n")
    return copy.parent


def scores(pool, source):
    return pool.values([Series(source, Scores((source, "random")), 50, step=50)])


def meet_other_commit(pool):
    with Pool(0, progress=False) as here:
        seen["scores here"] = scores(here, "random")
    seen["scores there"] = scores(pool, "random")
    try:
        seen["refusal"] = f"none, but {scores(pool, 'greedy')}"
    except InputError as error:
        seen["refusal"] = str(error)


def send_a_program(pool):
    """The second node has an empty folder in the place of `bots`."""
    source = entry_of(new(HERE / "bots/starter", language="js")).source
    with Pool(0, progress=False) as here:
        seen["a program's scores"] = [scores(here, source), scores(pool, source)]
    seen["shipped"] = [file.name for file in HERE.glob("cache-second/shipped/*/*")]


def cpus_asked_for():
    """The demand that an autoscaler acts on."""
    from ray.autoscaler.v2.sdk import get_cluster_status

    demands = get_cluster_status(ADDRESS).resource_demands.ray_task_actor_demand
    return sum(one.count * one.bundle["CPU"] for some in demands for one in some.bundles_by_count)


def grow(pool):
    pool._spot_checks.check = lambda *_: None  # a node's name is just what differs by node
    nodes, asked_at = set(), None
    for chunk in pool.run([Series("naps", Naps(), 10**6, largest=10)]):
        nodes.add(chunk.value)
        if asked_at is None and pool._backend._most > 8 and cpus_asked_for():
            asked_at = time.monotonic()
        if asked_at and "CPUs asked for" not in seen and time.monotonic() - asked_at > 3:
            seen["CPUs asked for"] = cpus_asked_for()
            start_ray("third", HEAD, f"--address={ADDRESS}", "--num-cpus=1")
        if len(nodes) > 1:
            break
    seen["nodes that played"] = sorted(nodes)


def lose_a_node(pool, kill):
    backend, notices = pool._backend, []
    while len(backend._idle) < 9:
        backend.collect()
    # The worst order: the one worker that survives is the last to be given anything.
    import ray

    def node_of(member):
        return ray.get(member.actor.__ray_call__.remote(lambda _: os.environ["NODE"]))

    backend._idle.sort(key=node_of, reverse=True)
    kill()
    pools.notice = notices.append
    [seen["after the loss"]] = pool.values([Series("squares", Squares(), 2)])
    seen["tries lost"] = len(notices)


def submit_job():
    """As Ray's job supervisor does: in an actor with the uploaded folder, and two variables."""
    (folder := HERE / "job").mkdir()
    note = "open(os.environ['NODE_LOG'], 'a').write(os.environ['NODE'] + ' ')"
    write_bot(folder, "bot", f"def grand(view): return not {note}", "grand=grand")
    session = RaySession(ADDRESS, 0)
    session.wait_until_up()
    import ray
    from ray._private.runtime_env.working_dir import upload_working_dir_if_needed

    uploaded = upload_working_dir_if_needed({"working_dir": str(folder)}, include_gitignore=False)

    def supervise(environment):
        job = json.dumps({"runtime_env": uploaded, "metadata": {}})
        environment |= {"RAY_JOB_CONFIG_JSON_ENV_VAR": job, "RAY_ADDRESS": ADDRESS, "NODE": "job"}
        arguments = ["match", "bot.py", "random", "--deals=2"]
        return subprocess.run(
            [*COMMAND, *arguments], env=environment, capture_output=True, text=True
        )

    job = ray.remote(num_cpus=0, runtime_env=uploaded)(supervise).remote(usual_environment())
    done = ray.get(job)
    session.close()
    print(done.stderr)
    seen["job"] = {
        "status": done.returncode,
        "nodes": sorted(set(Path(os.environ["NODE_LOG"]).read_text().split())),
        "is_warned": "when the job ends" in done.stderr,
    }
