#!/usr/bin/env bash
# Runs a command beside a one-node Slurm with two stand-in GPUs, and then stops it. Needs root, slurm-wlm and munge.
#     unshare --net bash one_node_slurm.sh SCRATCH COMMAND...
# SCRATCH/submitted.log gets the options of each job. The first job whose command holds $DOOMED is killed.
set -euo pipefail
S=$1
shift
export PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, names fail to resolve

mkdir -p "$S"/{state,spool,bin}
mknod "$S/gpu0" c 1 3
mknod "$S/gpu1" c 1 5
echo "Name=gpu Type=fake File=$S/gpu[0-1]" >"$S/gres.conf"
export SLURM_CONF=$S/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$S/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$S/state
SlurmdSpoolDir=$S/spool
SlurmctldPidFile=$S/slurmctld.pid
SlurmdPidFile=$S/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
GresTypes=gpu
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 Gres=gpu:fake:2
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
cat >"$S/bin/sbatch" <<WRAPPER
#!/bin/sh
printf '%.600s\n' "\$*" >>"$S/submitted.log"
exec $(command -v sbatch) "\$@"
WRAPPER
# Snakemake's job steps drop SLURM_CONF.
cat >"$S/bin/srun" <<WRAPPER
#!/bin/sh
case "\$*" in *"${DOOMED:-no job}"*) mkdir "$S/killed" && kill -KILL \$\$ ;; esac
SLURM_CONF=$SLURM_CONF exec $(command -v srun) "\$@"
WRAPPER
chmod +x "$S"/bin/*
export PATH=$S/bin:$PATH

await() {
    for _ in {1..120}; do eval "$1" && return || sleep 0.5; done
    tail "$S"/*.out >&2
    return 1
}
trap 'scancel --user root || true; kill $(jobs -p); wait' EXIT
mungekey --create --keyfile "$S/munge.key"
munged --foreground --force --key-file "$S/munge.key" --socket "$S/munge.sock" --pid-file "$S/munge.pid" \
    --seed-file "$S/munge.seed" >"$S/munged.out" 2>&1 &
await '[ -S "$S/munge.sock" ]'
slurmctld -D >"$S/slurmctld.out" 2>&1 &
slurmd -D -N localhost >"$S/slurmd.out" 2>&1 &
await 'sinfo --noheader 2>/dev/null | grep -qw idle'
"$@"
