# mypy: disable-error-code="import-untyped"
"""The club's home page, its sign-in form, and the forum below /community/."""

from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import include, path
from django.views.generic import TemplateView
from django.views.static import serve


def sign_out(request: HttpRequest) -> HttpResponse:
    """A plain link ends the session, as on many forums, so a crawler that follows it is found out."""
    logout(request)
    return redirect("forum:index")


urlpatterns = [
    path("", TemplateView.as_view(template_name="home.html"), name="home"),
    path("accounts/login/", LoginView.as_view(), name="login"),
    path("accounts/logout/", sign_out, name="logout"),
    path("media/<path:path>", serve, {"document_root": settings.MEDIA_ROOT}),
    path("community/", include("machina.urls")),
]
