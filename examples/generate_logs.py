"""Write the generated files of the manual's examples into the current folder.

Four office networks browse the web. One outside network scans them, and one office's machines call a command server.

monday.csv, tuesday.csv   two days of labelled flows
unlabelled.csv, bad.txt   Monday's flows without their labels, and a blocklist with the scanners' network
branch.csv                a day at another site, with other addresses and column names
"""

import csv
import random
import re
from pathlib import Path

OFFICES = [f"10.{office}.0.{desk}" for office in (1, 2, 3, 4) for desk in range(10, 40)]
INFECTED = [host for host in OFFICES if host.startswith("10.4.")]
SERVERS = [f"{network}.{host}" for network in ("192.0.2", "198.51.100") for host in range(1, 41)]
SCANNERS = [f"203.0.113.{host}" for host in range(1, 25)]


def write_log(path, day, seed):
    """Write 2,000 flows, one every 40 seconds."""
    generator = random.Random(seed)

    def pick(choices):
        return choices[int(generator.random() * len(choices))]  # only `random` is the same in every Python

    with Path(path).open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["seen", "src", "dst", "port", "proto", "bytes", "computer", "attack"])
        for second in range(0, 80_000, 40):
            attack = pick(["normal"] * 8 + ["scan", "botnet"])
            if attack == "scan":
                src, dst, port, size = pick(SCANNERS), pick(OFFICES), pick([22, 80, 443]), pick(range(40, 900))
            elif attack == "botnet":
                src, dst, port, size = pick(INFECTED), pick(SERVERS), 443, pick(range(200, 400))
            else:
                src, dst, port, size = pick(OFFICES), pick(SERVERS), pick([53, 80, 443]), pick(range(60, 3000))
            seen = f"{day} {second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
            computer = f"pc-{OFFICES.index(src)}" if src in OFFICES else ""
            writer.writerow([seen, src, dst, port, "udp" if port == 53 else "tcp", size, computer, attack])


def write_copy(source, path, header, change=lambda cell: cell):
    """Write the first columns of a log again, under another header and with changed cells."""
    with Path(source).open(newline="") as original, Path(path).open("w", newline="") as file:
        _, *rows = csv.reader(original)
        csv.writer(file).writerows([header, *([change(cell) for cell in row[: len(header)]] for row in rows)])


def at_the_branch(cell):
    """Move the offices to a public network, and the scanners to another."""
    return re.sub(r"^10\.", "100.", cell).replace("203.0.113.", "198.18.7.")


if __name__ == "__main__":
    write_log("monday.csv", "2024-01-01", seed=1)
    write_log("tuesday.csv", "2024-01-02", seed=2)
    write_copy("monday.csv", "unlabelled.csv", ["seen", "src", "dst", "port", "proto", "bytes"])
    Path("bad.txt").write_text("# Generated blocklist\n203.0.113.0/24\n233.252.0.9\n")
    write_copy("tuesday.csv", "branch.csv", ["time", "from_ip", "to_ip", "port", "proto", "bytes"], at_the_branch)
