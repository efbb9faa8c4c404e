import locale

import h5py
import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
import zarr
from PIL import Image
from scipy.io import savemat

from dprime.config.own_images import StackFile
from dprime.errors import DprimeError
from dprime.readers.stacks import open_stack, stack_files

IMAGES = np.random.default_rng(0).integers(0, 4000, (12, 16, 16)).astype(np.uint16)
HEADER = "ObjectType = Image\nNDims = 3\nDimSize = 16 16 12\nElementType = MET_SHORT\nElementByteOrderMSB = True\n"


def write_hdf5(path, images):
    with h5py.File(path, "w") as file:
        file["group/images"], file["dose"] = images, [1, 2]


def write_mat73(path, images):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["images"] = np.moveaxis(images, 0, -1).T


def write_each(path, images, suffix, write):
    path.mkdir()
    for number, image in enumerate(images):
        write(path / f"image{number}{suffix}", image)  # image10 sorts before image2 as text


def write_pattern(path, images):
    for number, image in enumerate(images, 1):
        image.astype(">i2").tofile(path.parent / f"slice_{number:03}.raw")
    path.write_text(f"{HEADER}ElementDataFile = slice_%03d.raw 1 12 1\n")


def write_dicom(path, images, series="1.2.3"):
    """File names and instance numbers run against the positions, and each slice has its own intercept."""
    path.mkdir(exist_ok=True)
    for number, values in enumerate(images):
        image = sitk.GetImageFromArray(values[None].astype(np.float64))
        image.SetSpacing((0.5, 0.5, 1))
        tags = {"0008|0060": "CT", "0020|000e": series, "0020|0013": str(99 - number), "0028|0030": "0.5\\0.5"}
        tags |= {"0020|0032": f"0\\0\\{number - 3}", "0020|0037": "1\\0\\0\\0\\1\\0"}
        tags |= {"0028|1052": str(-1000 - number), "0028|1053": "0.5"}
        tags |= {"0028|0100": "16", "0028|0101": "16", "0028|0102": "15", "0028|0103": "1"}
        for key, value in tags.items():
            image.SetMetaData(key, value)
        writer = sitk.ImageFileWriter()
        writer.KeepOriginalImageUIDOn()
        writer.SetImageIO("GDCMImageIO")
        writer.SetFileName(str(path / f"IM{series[-1]}{7 * number % 12}"))
        before = locale.setlocale(locale.LC_ALL)
        writer.Execute(image)
        locale.setlocale(locale.LC_ALL, before)  # the writer leaves the process in ASCII


def write_itk(path, images, packed=False):
    sitk.WriteImage(sitk.GetImageFromArray(images), path, packed)


WRITERS = {
    "a.npy": np.save,
    "channel.npy": lambda path, images: np.save(path, images[:, None]),
    "a.npz": lambda path, images: np.savez_compressed(path, images=images, dose=1),
    "columns.npz": lambda path, images: np.savez(path, images=np.asfortranarray(images)),
    "a.zarr": lambda path, images: zarr.save_array(path, images),
    "group.zarr": lambda path, images: zarr.save_group(path, images=images),
    "a.h5": write_hdf5,
    "v5.mat": lambda path, images: savemat(path, {"images": np.moveaxis(images, 0, -1), "dose": 1}),
    "v73.mat": write_mat73,
    "a.mhd": write_itk,
    "a.mha": write_itk,
    "packed.mha": lambda path, images: write_itk(path, images, True),
    "pattern.mhd": write_pattern,
    "a.nii": write_itk,
    "a.nii.gz": lambda path, images: nibabel.save(nibabel.Nifti1Image(images.T, np.eye(4)), path),
    "dicom": write_dicom,
    "a.tif": tifffile.imwrite,
    "imagej.tif": lambda path, images: tifffile.imwrite(path, images, imagej=True),
    "pages.tif": lambda path, images: [tifffile.imwrite(path, image, append=True) for image in images],
    "tiffs": lambda path, images: write_each(path, images, ".TIF", tifffile.imwrite),
    "pngs": lambda path, images: write_each(path, images, ".png", lambda to, image: Image.fromarray(image).save(to)),
    "a.raw": lambda path, images: images.astype(">u2").tofile(path),
}


def opened(path):
    return open_stack(path, shape=(16, 16), dtype=">u2")


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_images(tmp_path, name):
    WRITERS[name](tmp_path / name, IMAGES)
    stack = opened(tmp_path / name)
    assert (len(stack), stack.shape, stack.pixel) == (12, (16, 16), 0.5 if name == "dicom" else None)
    for start, stop in [(0, 12), (5, 6), (3, 99), (0, 2), (12, 12)]:
        np.testing.assert_array_equal(stack.read(start, stop), IMAGES[start:stop].astype(np.float32), strict=True)
    assert {*stack_files(tmp_path / name)} == {file for file in tmp_path.rglob("*") if file.is_file()}


@pytest.mark.parametrize("share", [0.1, 0.55, 0.9])
@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_gets_one_line_that_names_it(tmp_path, capfd, name, share):
    WRITERS[name](tmp_path / name, IMAGES)
    files = [file for file in stack_files(tmp_path / name) if file.suffix not in (".mhd", ".json")]
    file = files[len(files) // 2]
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(DprimeError, match=name) as error:
        list(opened(tmp_path / name).parts())
    assert "\n" not in str(error.value) and not capfd.readouterr().err


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.zarr", "a.h5", "v5.mat", "v73.mat", "a.mha", "a.nii", "a.tif"])
def test_a_nan_is_refused_by_its_place(tmp_path, name):
    images = IMAGES.astype(np.float32)
    images[7, 2, 3] = np.nan
    WRITERS[name](tmp_path / name, images)
    with pytest.raises(DprimeError, match=f"{name}: image 7, row 2, column 3"):
        open_stack(tmp_path / name).read(4, 12)


@pytest.mark.parametrize("shape", [(8, 8, 8), (8, 8, 20), (20, 8, 9)])
def test_an_ambiguous_case_axis_is_asked_about(tmp_path, shape):
    np.save(tmp_path / "a.npy", values := np.random.default_rng(0).random(shape, np.float32))
    with pytest.raises(DprimeError, match="Which axis counts the cases"):
        open_stack(tmp_path / "a.npy")
    for axis in (0, 1, -1):
        stack = open_stack(tmp_path / "a.npy", case_axis=axis)
        np.testing.assert_array_equal(stack.read(2, 5), np.moveaxis(values, axis, 0)[2:5])


def test_a_mat_file_that_seems_to_have_its_cases_first_is_asked_about(tmp_path):
    savemat(tmp_path / "a.mat", {"images": IMAGES})
    with pytest.raises(DprimeError, match="0 for 12 cases, or 2 for 16"):
        open_stack(tmp_path / "a.mat")


def test_one_of_several_datasets_or_series_must_be_named(tmp_path):
    np.savez(tmp_path / "a.npz", absent=IMAGES, present=IMAGES + 1)
    write_dicom(tmp_path / "dicom", IMAGES)
    write_dicom(tmp_path / "dicom", IMAGES + 1, series="1.2.4")
    for path, name in [(tmp_path / "a.npz", "present"), (tmp_path / "dicom", "1.2.4")]:
        with pytest.raises(DprimeError, match=rf"is meant\? Name one, .*{name} \(12, 16, 16\)"):
            open_stack(path)
        file = StackFile.model_validate(f"{path}:{name}")
        np.testing.assert_array_equal(open_stack(**dict(file)).read(0, 12), IMAGES + 1)


def test_a_lost_zarr_chunk_is_not_read_as_blank(tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=IMAGES, chunks=(4, 16, 16))
    (tmp_path / "a.zarr/c/1/0/0").unlink()
    with pytest.raises(DprimeError, match="lacks 1 of its 3 chunks"):
        open_stack(tmp_path / "a.zarr")


def test_a_folder_of_pictures_must_be_one_grey_set(tmp_path):
    grey = (IMAGES[0] // 16).astype(np.uint8)
    Image.fromarray(grey).convert("RGBA").save(tmp_path / "1.png")
    (tmp_path / "notes.txt").write_text("dose 1")
    np.testing.assert_array_equal(open_stack(tmp_path).read(0, 1)[0], grey)
    for picture, message in [(grey[:9], "2.png has images of"), (np.dstack([grey, grey.T, grey]), "2.png: .* colour")]:
        Image.fromarray(picture).save(tmp_path / "2.png")
        with pytest.raises(DprimeError, match=message):
            open_stack(tmp_path).read(0, 2)
    np.save(tmp_path / "3.npy", grey)
    with pytest.raises(DprimeError, match="mixes formats"):
        open_stack(tmp_path)
