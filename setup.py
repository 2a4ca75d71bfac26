"""scrapyd-deploy builds its egg with this. The rest is in pyproject.toml, which cannot both find and map packages."""

import compileall
import shutil
import sys
import warnings
from py_compile import PycInvalidationMode
from tempfile import TemporaryDirectory

from setuptools import find_packages, setup
from setuptools.command.bdist_egg import bdist_egg
from setuptools.command.install_lib import install_lib

PACKAGES = [*find_packages(include=["ontoforum", "ontoforum.*"]), "ontoforum.bundled"]

# Every editable install of a project without a src folder gets this notice, and there is nothing to do about it.
warnings.filterwarnings("ignore", "Editable installation")


class BuildEgg(bdist_egg):
    def copy_metadata_to(self, target_dir):
        # The original finds metadata only inside the checkout.
        shutil.copytree(self.egg_info, target_dir, dirs_exist_ok=True)


class InstallIntoEgg(install_lib):
    def byte_compile(self, files):
        # Python ignores __pycache__ in a zip file, and so would compile the whole package for every job.
        mode = PycInvalidationMode.UNCHECKED_HASH
        compileall.compile_dir(
            self.install_dir, quiet=1, legacy=True, stripdir=self.install_dir, invalidation_mode=mode
        )


if "bdist_egg" in sys.argv:
    with TemporaryDirectory() as scratch:  # so that the checkout stays clean
        places = {"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch}}
        commands = {"bdist_egg": BuildEgg, "install_lib": InstallIntoEgg}
        setup(packages=PACKAGES, options=places, cmdclass=commands, zip_safe=True)
else:
    setup(packages=PACKAGES)
