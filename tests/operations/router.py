"""A slow network between namespaces, for kernels that lack `tc netem`.

Its arguments are the seconds that each packet takes, and then `address=process id` for each host.
It gives each such process's network namespace a device `eth0`, and carries packets between them.
"""

import asyncio
import contextlib
import fcntl
import os
import socket
import struct
import subprocess
import sys

TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000
DESTINATION = slice(16, 20)  # of an IPv4 packet


def device_for(process):
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", b"eth0", IFF_TUN | IFF_NO_PI))
    subprocess.check_call(["ip", "link", "set", "eth0", "mtu", "9000", "netns", process])
    return device


def main(delay, *hosts):
    pairs = (host.split("=") for host in hosts)
    devices = {socket.inet_aton(address): device_for(process) for address, process in pairs}
    loop = asyncio.new_event_loop()

    def deliver(packet):
        with contextlib.suppress(KeyError, OSError):  # no such host, or its link is down
            os.write(devices[packet[DESTINATION]], packet)

    def receive(device):
        loop.call_later(float(delay), deliver, os.read(device, 2**16))

    for device in devices.values():
        loop.add_reader(device, receive, device)
    print("ready", flush=True)
    loop.run_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
