"""Compares forces, energy and a short trajectory on OpenMM's OpenCL and Reference platforms.

    openmm_systems.py SYSTEM single|mixed|double
"""

import itertools
import sys
from typing import Any, Callable

import numpy as np
import openmm as mm
from numpy.typing import NDArray
from openmm import unit

SIDE, SPACING_NM, STEPS = 3, 0.7, 4
BOND_NM, ANGLE = 0.1, 1.82
# Of the largest value. The energy is what is left of far larger terms.
TOLERANCES = {"single": 1e-4, "mixed": 1e-4, "double": 1e-6}
ENERGY_TOLERANCE = 2e-4
CHARGES = [-0.8, 0.4, 0.4]
MOLECULES = range(0, SIDE**3 * len(CHARGES), len(CHARGES))


def positions() -> NDArray[Any]:
    shape = BOND_NM * np.array([[0, 0, 0], [1, 0, 0], [np.cos(ANGLE), np.sin(ANGLE), 0]])
    random = np.random.RandomState(1)
    return np.concatenate([
        SPACING_NM * np.array(cell) + random.uniform(0, 0.3, 3)
        + shape @ np.linalg.qr(random.standard_normal((3, 3)))[0]
        for cell in itertools.product(range(SIDE), repeat=3)])


def water(method: int) -> Any:
    system, pairs = mm.System(), mm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*np.eye(3) * SIDE * SPACING_NM)
    pairs.setNonbondedMethod(method)
    pairs.setCutoffDistance(0.9)
    pairs.setPMEParameters(3, 12, 12, 12)
    for _, (charge, mass) in itertools.product(MOLECULES, zip(CHARGES, [16, 1, 1])):
        system.addParticle(mass)
        pairs.addParticle(charge, 0.3, 0.6 if charge < 0 else 0)
    pairs.createExceptionsFromBonds([(o, o + h) for o in MOLECULES for h in (1, 2)], 1, 1)
    system.addForce(pairs)
    return system


def rigid_water_with_mesh() -> Any:
    system = water(mm.NonbondedForce.PME)
    for o in MOLECULES:
        system.addConstraint(o, o + 1, BOND_NM)
        system.addConstraint(o, o + 2, BOND_NM)
        system.addConstraint(o + 1, o + 2, 2 * BOND_NM * np.sin(ANGLE / 2))
    return system


def bonded_in_implicit_solvent() -> Any:
    system = water(mm.NonbondedForce.NoCutoff)
    bonds, angles, solvent = mm.HarmonicBondForce(), mm.HarmonicAngleForce(), mm.GBSAOBCForce()
    torsions = mm.PeriodicTorsionForce()
    custom = mm.CustomExternalForce("erf(x) * exp(-y) + sin(z)")
    for o in MOLECULES:
        bonds.addBond(o, o + 1, 0.095, 1e5)
        bonds.addBond(o, o + 2, 0.105, 1e5)
        angles.addAngle(o + 1, o, o + 2, 1.9, 400)
        torsions.addTorsion(o + 1, o, o + 2, MOLECULES[o // 3 - 1], 3, 0.5, 2)
        custom.addParticle(o, [])
        for charge in CHARGES:
            solvent.addParticle(charge, 0.14, 0.85)
    for force in bonds, angles, torsions, custom, solvent:
        system.addForce(force)
    return system


SYSTEMS: dict[str, Callable[[], Any]] = {"mesh": rigid_water_with_mesh,
                                         "bonded": bonded_in_implicit_solvent}


def simulate(name: str, platform: str, properties: dict[str, str]) -> dict[str, Any]:
    integrator = mm.VerletIntegrator(0.001)
    context = mm.Context(SYSTEMS[name](), integrator, mm.Platform.getPlatformByName(platform),
                         properties)
    context.setPositions(positions())
    start = context.getState(getForces=True, getEnergy=True)
    integrator.step(STEPS)
    end = context.getState(getPositions=True)
    values = {"energy": start.getPotentialEnergy(), "forces": start.getForces(asNumpy=True),
              "positions": end.getPositions(asNumpy=True)}
    return {key: np.array(value.value_in_unit_system(unit.md_unit_system))
            for key, value in values.items()}


def main(name: str, precision: str) -> int:
    expected = simulate(name, "Reference", {})
    got = simulate(name, "OpenCL", {"Precision": precision, "UseCpuPme": "false"})
    errors = {key: abs(got[key] - expected[key]).max() / abs(expected[key]).max() for key in got}
    print(f"{name}, {precision}: relative errors", *(f"{key} {errors[key]:.2g}" for key in got))
    is_right = errors.pop("energy") <= ENERGY_TOLERANCE
    return 0 if is_right and all(error <= TOLERANCES[precision] for error in errors.values()) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
