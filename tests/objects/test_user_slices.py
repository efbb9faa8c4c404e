import numpy as np
import pytest
import SimpleITK as sitk
import torch

from dprime.core.chunks import SPLITS
from dprime.errors import DprimeError
from dprime.io.locations import read_locations
from dprime.objects.breast_slices import VolumeSlices
from dprime.objects.label_volume import read_label_volume
from dprime.objects.user_slices import UserSlices
from dprime.systems.volume import FAT, GLAND

CPU = torch.device("cpu")
TISSUES = {"0": "air", "1": "fat", "29": "gland"}
TABLE = "file,signal,x,y,patient\na.npy,mass,12,20,ann\nb.tif,none,,,ann\nc.png,calcification,5.4,7,bea\n"


def write_volume(path, labels):
    image = sitk.GetImageFromArray(labels.astype(np.uint8))
    image.SetSpacing((0.5, 1.0, 2.0))
    sitk.WriteImage(image, str(path))
    return str(path)


@pytest.fixture
def labels():
    labels = np.zeros((24, 130, 90))
    labels[2:22, 5:125, :80] = 1
    labels[10:12, 100:110, 30:40] = 29
    return labels


def test_a_label_volume_keeps_its_axes_and_loses_its_air(labels, tmp_path):
    volume = read_label_volume(write_volume(tmp_path / "breast.mhd", labels), TISSUES)
    assert volume.attenuation.shape == (20, 120, 80) and volume.spacing == (2.0, 1.0, 0.5)
    assert volume.attenuation[8, 95, [29, 30]].tolist() == pytest.approx([FAT, GLAND])


def test_an_unknown_label_and_a_truncated_file_are_named(labels, tmp_path):
    with pytest.raises(DprimeError, match=r"does not name: \[29\]"):
        read_label_volume(write_volume(tmp_path / "breast.mhd", labels), {"0": "air", "1": "fat"})
    (tmp_path / "breast.raw").write_bytes(b"\1" * 100)
    with pytest.raises(DprimeError, match=r"breast\.mhd cannot be read"):
        read_label_volume(str(tmp_path / "breast.mhd"), TISSUES)


def test_a_truncated_compressed_volume_is_not_padded_with_air(labels, tmp_path):
    path = tmp_path / "breast.nii.gz"
    write_volume(path, labels)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(DprimeError, match="may be truncated"):
        read_label_volume(str(path), TISSUES)


def test_the_splits_of_one_volume_see_no_tissue_in_common(labels, tmp_path):
    def fields(name, labels):
        model = VolumeSlices(
            file=write_volume(tmp_path / name, labels), tissues=TISSUES, slices=2, height=140, width=48, pixel=1.0
        )
        return {split: model.fields(split, 0, seed=0, device=CPU) for split in SPLITS}

    before = fields("with.nii.gz", labels)
    after = fields("without.nii.gz", np.minimum(labels, 1))  # the gland lies in the test band
    changed = [float((before[split].images - after[split].images).abs().max()) for split in SPLITS]
    assert max(changed[:2]) < 1e-4 and changed[2] > 0.05
    assert sum(before[split].images.shape[1] for split in SPLITS) <= 120 - 2 * 10  # millimetres, less two gaps


@pytest.fixture
def folder(tmp_path):
    image = np.arange(30 * 40, dtype=np.uint16).reshape(30, 40)
    np.save(tmp_path / "a.npy", image)
    for name in ("b.tif", "c.png"):
        sitk.WriteImage(sitk.GetImageFromArray(image), str(tmp_path / name))
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff"
        + TABLE.replace(",", ";").replace("5.4", "5,4").replace("file;signal", "File;Signal").replace("mass", "Mass"),
    ],
)
def test_slices_are_read_in_any_format_with_their_lesions_and_patients(folder, text):
    (folder / "slices.csv").write_text(text)
    (a, b, c), _ = read_locations(folder / "slices.csv")
    assert [a.lesion, b.lesion[0], c.lesion] == [(1, 20, 12), -1, (0, 7, 5)]
    assert a.split == b.split != c.split and a.patient == b.patient != c.patient
    model = UserSlices(table=str(folder / "slices.csv"), pixel=0.1)
    images = torch.cat([model.fields(split, 0, seed=0, device=CPU).images for split in (a.split, c.split)])
    assert torch.equal(images, torch.arange(1200.0).view(30, 40).expand(3, -1, -1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c.png", "d.png", "line 4: there is no file"),
        ("c.png", "a.npy", "line 4: a.npy is on line 2 too"),
        ("mass", "tumour", "line 2: the signal 'tumour'"),
        ("mass", "", "line 2: the signal ''"),
        ("12,20", '12,"1,200"', "line 2, column 'y'.*decimals or for thousands"),
        ("12,20", "12,", "line 2, column 'y': the value is missing"),
        (",patient", ",name", "no column 'patient'"),
    ],
)
def test_a_faulty_table_of_slices_is_refused_with_its_place(folder, old, new, message):
    (folder / "slices.csv").write_text(TABLE.replace(old, new))
    with pytest.raises(DprimeError, match=message):
        read_locations(folder / "slices.csv")


def test_a_patient_in_two_splits_is_refused(folder):
    (folder / "slices.csv").write_text("file,signal,x,y,patient,split\na.npy,none,,,ann,train\nb.tif,none,,,Ann,test\n")
    with pytest.raises(DprimeError, match="line 3: the patient 'ann' is in two splits"):
        read_locations(folder / "slices.csv")
